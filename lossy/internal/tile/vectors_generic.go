//go:build !amd64 || noasm

package tile

// Without vector kernels, the loops that finish a tile's tail do all of it.

func widenVectors([]float64, []float32) int { return 0 }

func narrowVectors([]float32, []float64, *Map) int { return 0 }

func convertVectors(_, _ []float32, _ *Map) int { return 0 }

func roundVectors(_, _ []float64, _, _ float64) int { return 0 }

func blankVectors([]float64, float64) int { return 0 }

func measureVectors(*momentLanes, []float64, float64, float64) int { return 0 }

func compareVectors(*differenceLanes, []float64, []float64, float64) int { return 0 }
