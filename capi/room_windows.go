package main

// checkHeapCanReach has no limits to check on Windows.
func checkHeapCanReach(int64) error { return nil }
