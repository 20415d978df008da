"""The end of a campaign: agreement, merging, statistics, and checks of chains."""
