"""Damaged programs end in a result or in an error that names a line."""

import random
import re

import pytest

import julei as jl
from julei.sas import run

DATA = """data a; input n $ x1-x3 g f @@; label x1='One'; cards;
a 1 2 3 1 1 b 2 2 5 1 2 c 8 9 1 1 1 d 9 7 0 1 3
e 4 . 4 2 1 f 5 1 6 2 1 g 0 3 2 2 2 h 7 7 7 2 1
;
"""
PROGRAMS = [
    DATA + "proc cluster data=a(keep=n x: f) m=ward std ccc pseudo simple p=3 outtree=t; "
    "var x1--x3; id n; freq f; run; proc tree n=2 dock=1 out=o list; id n; copy x1; proc print;",
    DATA + "title2 'x'; proc cluster m=two k=2 mode=1 trim=20 dim=2 nonorm; copy g; "
    "proc tree level=0.5 height=ncl out=o; proc cluster data=a m=eml penalty=1 rmsstd; by g;",
    DATA + "proc fastclus maxc=4 maxiter=3 drift delete=0 strict=9 impute least=1 list distance "
    "out=o mean=m outstat=s; var x1-x3; freq f; proc cluster data=m m=den hybrid; var x1 x2; "
    "freq f; rmsstd _scale_;",
    DATA + "proc sort out=b; by descending g n; proc standard mean=0 std=1 replace print; by g; "
    "proc varclus maxc=2 cov simple corr outtree=t outstat=s; var x1-x3; proc tree n=2 out=o;",
    DATA + "data b(drop=f rename=(g=h)); length z $ 3; set a(obs=6) a; k=-1; z='u'; "
    "keep x1-x3 g f k; proc fastclus data=b seed=a radius=2 nomiss outseed=e; "
    "var x1 x2; by h notsorted;",
    "data d(type=distance); infile cards missover; input (a b c) (3.) @11 n $ 11-14; cards;\n"
    "  0       p\n  4  0    q\n  5  2  0 r\n;\n"
    "proc cluster m=ave nosquare pseudo; id n; proc tree;",
    "data r(type=corr); infile cards dsd dlm=','; _type_='corr'; input _name_ :$8. a b c; cards;\n"
    "a,1,.8,.1\nb,.8,1,.2\nc,.1,.2,1\n;\nproc varclus centroid percent=90 outstat=s; proc print;",
]
TOKEN = re.compile(r"\w+|\s+|.")
WORDS = [word for program in PROGRAMS for word in TOKEN.findall(program)]
ODD = [
    *"0.'\"%&;\n@#/$=()-:*?中\0",
    "1e999",
    "1e200",
    "-1",
    "99999",
    "/*",
    "_null_",
    "_all_",
    "''n",
]


def damaged(program, chance):
    words = TOKEN.findall(program)
    for _ in range(chance.choice([1, 1, 2, 4])):
        place = chance.randrange(len(words))
        old = words[place]
        alike = [w for w in WORDS if (w.isdigit(), w.isalpha()) == (old.isdigit(), old.isalpha())]
        new = chance.choice(chance.choice([alike, alike, WORDS, ODD, [""]]))
        words[place] = chance.choice([new, new, f"{old} {new} "])
    return "".join(words)


@pytest.mark.parametrize("number", range(len(PROGRAMS)))
def test_damaged_programs(number):
    run(PROGRAMS[number])
    chance, results = random.Random(number), 0
    for _ in range(120):
        program = damaged(PROGRAMS[number], chance)
        try:
            run(program)
            results += 1
        except jl.InputError as error:
            line = re.match(r"Line (\d+): ", str(error))
            assert (line and int(line[1]) <= program.count("\n") + 1) or "no DATA" in str(error)
        except Exception as error:
            error.add_note(program)
            raise
    assert results > 5
