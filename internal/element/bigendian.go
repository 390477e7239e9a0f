//go:build mips || mips64 || ppc64 || s390x

package element

// Views would give other bytes here, so the build stops.
var _ = gridpressNeedsALittleEndianProcessor
