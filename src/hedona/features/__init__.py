"""The forms of each modality that learners ask for."""
