package model

import (
	"github.com/gridpress/gridpress/codecs/internal/entropy/history"
	"github.com/gridpress/gridpress/codecs/internal/entropy/rans"
	"github.com/gridpress/gridpress/codecs/internal/entropy/rice"
)

const (
	// The Rice coder saves about the same time on each residual, and may cost this many hundredths of a bit for it.
	riceCentibits = 15
	// It may cost less where there is no predictor. Size was given up for that already, and the estimate is poorer.
	centredCentibits = 10
	// Where residuals are tiny that would be too large a share, so it may also cost at most this many thousandths.
	ricePermille = 30
	// A block of up to fewResiduals may cost more, since rANS has few lanes there and takes three times as long.
	fewResiduals, fewResidualsPermille = 1 << 14, 60
	// A loss of this many thousandths is too small to slow a reader for, however many bits it is.
	negligiblePermille = 8
	// ransStart is how many residuals' worth of that time rANS takes to build its tables.
	ransStart = 1 << 13
)

// ransOverhead returns about how many more bits rANS spends on its tables and states than the Rice coder on its head.
// A larger block has more of both.
func ransOverhead(count int) int {
	const leastBytes, mostBytes, residualsPerByte = 60, 260, 200
	return 8 * min(leastBytes+count/residualsPerByte, mostBytes)
}

// adaptiveSink collects residuals, and then codes them with the Rice coder unless rANS would be clearly smaller.
type adaptiveSink struct {
	rice      rice.Encoder
	rans      rans.Encoder
	layout    history.Layout
	spent     int // the bytes that the block takes besides its residuals
	centibits int // what the Rice coder may cost for each residual

	chosen entropy // the coder of the last Append
}

func (s *adaptiveSink) Reset(layout history.Layout) {
	s.layout = layout
	s.centibits = riceCentibits
	s.rice.Reset(layout)
}

func (s *adaptiveSink) Next(n int) []uint32 { return s.rice.Next(n) }

func (s *adaptiveSink) riceCostsLittle() bool {
	estimate := s.rice.Estimate()
	ransBits := estimate.IdealBits + ransOverhead(s.layout.Count)
	blockBits := ransBits + 8*s.spent
	permille := ricePermille
	if s.layout.Count <= fewResiduals {
		permille = fewResidualsPermille
	}
	forTime := min((estimate.Present+ransStart)*s.centibits/100, blockBits*permille/1000)
	return estimate.Bits-ransBits <= max(forTime, blockBits*negligiblePermille/1000)
}

func (s *adaptiveSink) Append(dst []byte) []byte {
	if s.riceCostsLittle() {
		s.chosen = byRice
		return s.rice.Append(dst)
	}
	s.chosen = byRANS
	return s.rans.AppendAll(dst, s.layout, s.rice.Residuals())
}
