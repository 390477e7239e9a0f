//go:build !linux

package draft

// hasWriter has no way to tell on systems without leases.
func hasWriter(string) bool { return false }
