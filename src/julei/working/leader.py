"""The leader algorithm's one pass: each row's distances to the leaders that came before it."""

import numpy as np
import pandas as pd

from julei.data.matrix import squared_up
from julei.dynamic.leader import LeaderPartition
from julei.text.tables import as_step, headed_by_user
from julei.text.wording import Phrase
from julei.working.layout import Tables, braced, cluster_names, names_of


def leader_steps(result: LeaderPartition) -> Tables:
    objects, n, names = result.space.objects, len(result.space), names_of(result.space.objects)
    condensed = result.space.with_matrix().condensed
    assert condensed is not None
    distances = squared_up(condensed, np.zeros(n))[:, result.leading]
    distances[np.arange(n)[:, None] < result.leading] = np.nan
    clusters = cluster_names(result)
    sentences = [
        Phrase(
            "Each row is measured against the leaders so far, and joins the nearest (*). If none "
            "is within the radius, it leads a new cluster."
        )
    ]
    for cluster, leader, rows in zip(clusters, result.leading, result.positions, strict=True):
        sentences.append(Phrase(t"{names[leader]} leads {cluster} = {braced(names, rows)}."))
    table = headed_by_user(pd.DataFrame(distances, objects.shown_names, clusters))
    return {"leader_distances": as_step(table, sentences, enumerate(result.assigned))}
