package gridpress

import (
	"crypto/sha256"
	"sync"
)

// worker holds the buffers for coding one block, which later calls reuse.
type worker struct {
	shape   [MaxRank]int
	swapped []byte // a big-endian block, turned
	payload []byte
	sum     [sha256.Size]byte
}

var idleWorkers = sync.Pool{New: func() any { return new(worker) }}

func borrowWorker() *worker { return idleWorkers.Get().(*worker) }

func (w *worker) release() { idleWorkers.Put(w) }
