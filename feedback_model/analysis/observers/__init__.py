"""What judges and appraisers said, summed up."""
