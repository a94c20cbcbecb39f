"""The compiled core: the rules, the search and its judges in C. grabuge.h is its manual."""
