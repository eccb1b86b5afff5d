"""Keeps `signatures.txt` complete, so that no user waits for a version that the build left out.

A test fails if it calls a kernel with arrays that no line of that list covers.
`pytest --list-signatures` adds such lines instead, and drops those of kernels that are gone.
"""

import pytest

from julei.compute.kernel import Kernel
from julei.compute.native import signatures
from julei.compute.native.build import all_kernels

HEADER = (
    "# The versions of each kernel that the build compiles. `pytest --list-signatures` writes it."
)


@pytest.fixture(scope="session")
def unlisted_calls():
    calls, usual = [], Kernel._unlisted

    def watched(kernel, arrays):
        signature = usual(kernel, arrays)
        if kernel.__module__.startswith("julei."):
            calls.append((signatures.heading(kernel.function), signature))
        return signature

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Kernel, "_unlisted", watched)
        yield calls
    if calls:
        signatures.LIST.write_text(rewritten(calls), "utf-8")


@pytest.fixture(autouse=True)
def only_listed_signatures(unlisted_calls, request):
    yield
    if unlisted_calls and not request.config.getoption("--list-signatures"):
        lines = "\n".join(line(*call) for call in unlisted_calls)
        unlisted_calls.clear()
        pytest.fail(f"Run this test with --list-signatures, so that the build compiles:\n{lines}")


def line(heading, signature):
    return f"{heading} = {' '.join(map(str, signature))}"


def rewritten(calls):
    versions = {
        signatures.heading(kernel.function): signatures.listed(kernel.function)
        for kernel in all_kernels()
    }
    for heading, signature in calls:
        for place, known in enumerate(versions[heading]):
            if (both := joined(known, signature)) is not None:
                versions[heading][place] = both
                break
        else:
            versions[heading].append(signature)
    lines = {line(heading, each) for heading in versions for each in versions[heading]}
    return "\n".join([HEADER, *sorted(lines)]) + "\n"


def joined(first, second):
    """One signature for both, if they differ only in which arrays are read-only or None."""
    both = []
    for one, other in zip(first, second, strict=True):
        one, other = one or other, other or one
        if one is not None:
            one = one._replace(is_readonly=one.is_readonly or other.is_readonly)
            if one != other._replace(is_readonly=one.is_readonly):
                return None
        both.append(one)
    return tuple(both)
