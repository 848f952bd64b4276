"""From data to answers: reading files, the cohorts, planning and counting."""
