package report

import (
	"bytes"
	"fmt"
	"image/color"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/dsp/window"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
)

var (
	blue   = color.RGBA{0x1f, 0x63, 0xa8, 0xff}
	orange = color.RGBA{0xd9, 0x6b, 0x00, 0xff}
	grey   = color.RGBA{0x88, 0x88, 0x88, 0xff}
)

// drawCharts leaves out a chart that would be empty.
func drawCharts(before, after, difference plane) (charts []picture, err error) {
	histogram, spectra := plot.New(), plot.New()
	hasBars, err := addHistogram(histogram, difference)
	if err != nil {
		return nil, err
	}
	legend, err := addSpectra(spectra, before, after, difference)
	if err != nil {
		return nil, err
	}
	add := func(p *plot.Plot, chart picture) error {
		image, err := p.WriterTo(15*vg.Centimeter, 7*vg.Centimeter, "svg")
		if err != nil {
			return err
		}
		var data bytes.Buffer
		_, err = image.WriteTo(&data)
		chart.Source = dataURL("svg+xml", data.Bytes())
		charts = append(charts, chart)
		return err
	}
	if hasBars {
		err = add(histogram, picture{Title: "Histogram of the error"})
	}
	if err == nil && len(legend) > 0 {
		err = add(spectra, picture{Title: "Power spectra along the rows", Legend: legend})
	}
	return charts, err
}

// shortTicks labels an axis with few digits, however small its numbers are.
func shortTicks(ticker plot.Ticker) plot.Ticker {
	return plot.TickerFunc(func(low, high float64) []plot.Tick {
		ticks := ticker.Ticks(low, high)
		for i, tick := range ticks {
			if tick.Label != "" {
				ticks[i].Label = fmt.Sprintf("%.3g", tick.Value)
			}
		}
		return ticks
	})
}

func addHistogram(p *plot.Plot, difference plane) (bool, error) {
	const bins = 41
	errors := difference.present()
	if len(errors) == 0 {
		return false, nil
	}
	bars, err := plotter.NewHist(plotter.Values(errors), bins)
	if err != nil {
		return false, err
	}
	if slices.Min(errors) == slices.Max(errors) {
		only := plotter.HistogramBin{Min: errors[0] - 1.0/bins, Max: errors[0] + 1.0/bins, Weight: float64(len(errors))}
		bars.Bins = []plotter.HistogramBin{only}
		p.X.Min, p.X.Max = errors[0]-1, errors[0]+1
	}
	bars.FillColor, bars.Color = blue, color.White
	p.Add(bars)
	p.X.Label.Text, p.Y.Label.Text = "result − original", "points"
	p.X.Tick.Marker = shortTicks(plot.DefaultTicks{})
	return true, nil
}

func addSpectra(p *plot.Plot, before, after, difference plane) (legend []key, err error) {
	for _, line := range []struct {
		name   string
		plane  plane
		colour color.RGBA
		width  vg.Length
	}{{"original", before, blue, 2.5}, {"result", after, orange, 1}, {"error", difference, grey, 1}} {
		points := spectrum(line.plane)
		if len(points) < 2 {
			continue
		}
		curve, err := plotter.NewLine(points)
		if err != nil {
			return nil, err
		}
		curve.Color, curve.Width = line.colour, line.width
		p.Add(curve)
		colour := fmt.Sprintf("#%02x%02x%02x", line.colour.R, line.colour.G, line.colour.B)
		legend = append(legend, key{line.name, colour})
	}
	p.X.Label.Text, p.Y.Label.Text = "cycles per grid step", "power"
	p.X.Min, p.Y.Min, p.Y.Max = min(p.X.Min, 0.01), p.Y.Min/2, p.Y.Max*2
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Scale, axis.Tick.Marker = plot.LogScale{}, shortTicks(plot.LogTicks{})
	}
	return legend, nil
}

// spectrum returns the mean power of pieces of the rows, without the frequencies that have none. Missing points take
// their piece's mean.
func spectrum(p plane) (points plotter.XYs) {
	const longest, mostPieces = 2048, 256
	const leastPower = 1e-200 // A logarithmic axis cannot show zero.
	n := min(p.cols, longest)
	if n < 4 {
		return nil
	}
	pieces := p.rows * (p.cols / n)
	transform, power, used := fourier.NewFFT(n), make([]float64, n/2+1), 0
	for i := 0; i < pieces; i += pieces/mostPieces + 1 {
		piece := plane{1, n, slices.Clone(p.values[i/(p.cols/n)*p.cols+i%(p.cols/n)*n:][:n])}
		present := piece.present()
		if len(present) == 0 {
			continue
		}
		mean := stat.Mean(present, nil)
		for k, value := range piece.values {
			piece.values[k] = value - mean
			if math.IsNaN(value) {
				piece.values[k] = 0
			}
		}
		for k, coefficient := range transform.Coefficients(nil, window.Hann(piece.values)) {
			power[k] += math.Pow(cmplx.Abs(coefficient), 2)
		}
		used++
	}
	for k := 1; k < len(power); k++ {
		mean := power[k] / float64(n*used)
		if mean > leastPower {
			points = append(points, plotter.XY{X: transform.Freq(k), Y: mean})
		}
	}
	return points
}
