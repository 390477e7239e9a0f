package gridpress

import (
	"crypto/sha256"

	"github.com/gridpress/gridpress/internal/pool"
)

// worker holds the buffers for coding one block, which later calls reuse.
type worker struct {
	shape   [MaxRank]int
	swapped []byte // a big-endian block with its bytes swapped
	payload []byte
	sum     [sha256.Size]byte
}

var idleWorkers pool.Of[worker]
