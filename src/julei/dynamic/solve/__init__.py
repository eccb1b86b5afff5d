"""From the options of `kmeans` to its best run, and the sentences that report it."""
