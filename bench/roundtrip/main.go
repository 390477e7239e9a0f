// Roundtrip times the Go library for bench/lossless.py.
//
//	roundtrip LEVEL ROUNDS < streams.json
//
// Its input is a JSON list of streams, which hold the chunks to time. It prints their total
// size at that level, and the best times in seconds to encode and to decode them all.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"time"

	"github.com/alecthomas/kong"

	"github.com/gridpress/gridpress"
)

type chunk struct {
	layout     gridpress.Layout
	data, blob []byte
}

func main() {
	var args struct {
		Level  gridpress.Level `arg:""`
		Rounds int             `arg:""`
	}
	kong.Parse(&args)
	var streams [][]byte
	check(json.NewDecoder(os.Stdin).Decode(&streams))
	chunks := make([]chunk, len(streams))
	for i, blob := range streams {
		layout, err := gridpress.ReadLayout(blob)
		check(err)
		chunks[i] = chunk{layout, make([]byte, layout.Size()), blob}
		check(gridpress.DecodeBytes(chunks[i].data, blob, 1))
	}

	encoding := best(args.Rounds, chunks, func(c *chunk) (err error) {
		c.blob, err = gridpress.AppendEncodeBytes(c.blob[:0], c.data, c.layout, gridpress.Options{Level: args.Level})
		return err
	})
	decoding := best(args.Rounds, chunks, func(c *chunk) error { return gridpress.DecodeBytes(c.data, c.blob, 1) })
	size := 0
	for _, c := range chunks {
		size += len(c.blob)
	}
	fmt.Println(size, encoding, decoding)
}

// best returns the seconds of the quickest round over all chunks.
func best(rounds int, chunks []chunk, code func(*chunk) error) float64 {
	seconds := math.Inf(1)
	for range rounds + 1 { // the first round of a new process also allocates
		start := time.Now()
		for i := range chunks {
			check(code(&chunks[i]))
		}
		seconds = min(seconds, time.Since(start).Seconds())
	}
	return seconds
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
