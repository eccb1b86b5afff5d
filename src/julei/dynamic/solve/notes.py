"""The sentences that name the method, and say how a run started and ended."""

from julei.dynamic.solve.options import Algorithm
from julei.dynamic.updates.run import Fit, ending
from julei.text.wording import Phrase

EXACT = Phrase("This is the exact optimum. With one variable it needs no start and no iterations.")
_UPDATES = {
    "lloyd": Phrase("batch updates (Lloyd)"),
    "sequential": Phrase("sequential updates"),
    "macqueen": Phrase("MacQueen's updates"),
    "hartigan": Phrase("Hartigan's updates"),
}


def method_of(p: float, algorithm: Algorithm) -> Phrase:
    if p == 2:
        name = Phrase("k-means")
    else:
        name = Phrase("k-medians") if p == 1 else Phrase("L_p clustering with p = {p:g}", p=p)
    if algorithm == "auto":
        return name
    return Phrase("{name} by {updates}", name=name, updates=_UPDATES[algorithm])


def notes_on(fit: Fit, start_note: Phrase) -> list[Phrase]:
    notes = [start_note]
    if fit.is_exact:
        return notes
    if fit.estimated:
        template = "Up to iteration {count:,} only a sample was used, so the losses are estimates."
        notes.append(Phrase(template, count=fit.estimated))
    if fit.relocations:
        loss, iterations = fit.losses[fit.relocations[0] - 1], ", ".join(map(str, fit.relocations))
        template = (
            "The best start ended at a loss of {loss:.6g}. A search then lowered it by "
            "relocating centres, which counts as one iteration each time: {iterations}."
        )
        notes.append(Phrase(template, loss=loss, iterations=iterations))
    notes.append(ending(fit.converged, len(fit.losses)))
    if fit.reseeded:
        template = "Empty clusters reseeded with the row farthest from its centre: {count:,}."
        notes.append(Phrase(template, count=fit.reseeded))
    return notes
