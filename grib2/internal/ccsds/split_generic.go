//go:build !amd64 || noasm

package ccsds

func (*Decoder) splitBlocksVector([]uint32, int) int { return 0 }
