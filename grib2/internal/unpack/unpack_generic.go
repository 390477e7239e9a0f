//go:build !amd64 || noasm

package unpack

func groupsVector([]uint32, []byte, int, []Group) bool { return false }
func accumulateVector([]uint32, uint32) int            { return 0 }
func scaleVector([]float64, []uint32, *Scaling) int    { return 0 }
func narrowVector([]float32, []float64) int            { return 0 }
