#!/bin/sh
# Runs a rank's command on a core of its own, as mpirun and Slurm do: every thread, from the start.
# CORES has a word for each core, which lists its CPUs.
exec taskset --cpu-list "$(echo "$CORES" | cut -d ' ' -f $((LOCAL_RANK + 1)))" "$@"
