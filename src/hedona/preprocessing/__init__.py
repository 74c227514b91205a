"""`Homes` as the numeric arrays that learners take."""
