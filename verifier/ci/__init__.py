"""Which results fail a run: the policy, the baseline, and an older build."""
