"""A seeded fuzzer. For a long run: `PYTHONPATH=tests python -m fuzzing examples tests --minutes 30`."""
