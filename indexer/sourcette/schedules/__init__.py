"""The jobs that `sourcette schedule` prints: one module per scheduler.

Each returns its files as a dict from name to text. Nothing here installs or starts a job.
"""
