package convert

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/internal/chunking"
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/scan"
	"github.com/gridpress/gridpress/internal/source"
)

const (
	// maxChunkBytes is HDF5's limit.
	maxChunkBytes = math.MaxUint32
	// maxChosenValues is the codec's block. A larger chunk compresses no better, and costs every reader its memory.
	maxChosenValues = 1 << 22
)

func unlimitedAxes(v *ncfile.Variable) []bool {
	unlimited := make([]bool, len(v.Shape))
	for axis, n := range v.MaxShape {
		unlimited[axis] = n == ncfile.Unlimited
	}
	return unlimited
}

// askedLengths returns the chunk lengths that the user gives for a variable, by axis.
func askedLengths(v *ncfile.Variable, settings Settings) map[int]int {
	asked := map[int]int{}
	for axis, name := range v.Dimensions {
		length, given := settings.Chunks[name]
		if !given || name == "" {
			continue
		}
		if v.MaxShape[axis] != ncfile.Unlimited {
			length = min(length, v.Shape[axis])
		}
		asked[axis] = length
	}
	return asked
}

func withLengths(shape []int, lengths map[int]int) []int {
	shape = slices.Clone(shape)
	for axis, length := range lengths {
		shape[axis] = length
	}
	return shape
}

// chooseChunks gives each axis the length that the user asks for. The other axes keep the source's lengths if that
// makes good chunks or the variable is sparse, and are chosen afresh otherwise.
func chooseChunks(v *ncfile.Variable, settings Settings) ([]int, error) {
	asked := askedLengths(v, settings)
	if source.IsComputed(v) && !settings.Portable {
		return v.Values.Grain(), nil // In other chunks, latitudes and longitudes would take a hundred times the room.
	}
	var chunks []int
	if v.Storage.Chunks != nil {
		chunks = withLengths(v.Storage.Chunks, asked)
	}
	_, sparse := v.Written()
	if chunks == nil || !sparse && !chunking.Good(chunks, v.Shape) {
		chunks = freshChunks(v, asked, settings)
	}
	if chunkValues(chunks)*float64(v.Type.Size) > maxChunkBytes {
		return nil, wrongArgument("chunks of %v are past HDF5's limit of 4 GiB", chunks)
	}
	return chunks, nil
}

// freshChunks chooses the chunks of the part of a variable that is as long as asked along some axes, and then halves
// its longest other axis for as long as the asked lengths make it too large.
func freshChunks(v *ncfile.Variable, asked map[int]int, settings Settings) []int {
	unlimited := unlimitedAxes(v)
	for axis := range asked {
		unlimited[axis] = false
	}
	chunks := withLengths(chunking.Shape(withLengths(v.Shape, asked), unlimited, settings.Level), asked)
	for chunkValues(chunks) > maxChosenValues {
		longest := -1
		for axis, length := range chunks {
			if asked[axis] == 0 && length > 1 && (longest < 0 || length > chunks[longest]) {
				longest = axis
			}
		}
		if longest < 0 {
			break
		}
		chunks[longest] = (chunks[longest] + 1) / 2
	}
	return chunks
}

// chunkValues is a float, since lengths from a user or a file may overflow an int.
func chunkValues(chunks []int) float64 {
	values := 1.0
	for _, length := range chunks {
		values *= float64(length)
	}
	return values
}

// chunkCount returns how many chunks a variable has room for, or 0 if it is contiguous.
func chunkCount(v *ncfile.Variable) int {
	if v.Storage.Chunks == nil {
		return 0
	}
	return scan.Points(scan.Grid(v.Shape, v.Storage.Chunks))
}
