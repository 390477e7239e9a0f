//go:build !reader

package check

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
)

// tallyFields is a Tally as it travels between processes. Unlike JSON, gob can carry its infinite sums.
type tallyFields struct {
	Levels            map[int]*Level
	Original, Decoded distinct
	DecodedZeros      int
	Breaches          []breach
}

// MarshalJSON returns the tally as an opaque string.
func (t Tally) MarshalJSON() ([]byte, error) {
	var buffer bytes.Buffer
	fields := tallyFields{t.levels, t.original, t.decoded, t.decodedZeros, t.breaches}
	if err := gob.NewEncoder(&buffer).Encode(fields); err != nil {
		return nil, err
	}
	return json.Marshal(buffer.Bytes())
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (t *Tally) UnmarshalJSON(text []byte) error {
	var encoded []byte
	if err := json.Unmarshal(text, &encoded); err != nil {
		return err
	}
	var fields tallyFields
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&fields); err != nil {
		return err
	}
	*t = Tally{fields.Levels, fields.Original, fields.Decoded, fields.DecodedZeros, fields.Breaches}
	return nil
}
