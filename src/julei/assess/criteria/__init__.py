"""The criteria by which `choose_k` advises."""
