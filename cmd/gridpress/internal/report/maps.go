package report

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html/template"
	"image"
	"image/color"
	"image/png"
	"math"

	"gonum.org/v1/plot/palette/moreland"
)

// picture is an image inside the page. A map has a colour scale from Low to High.
type picture struct {
	Title         string
	Source, Scale template.URL
	Low, High     string
	Strip         bool // it is too long and thin to keep its proportions
	// Legend stands above a chart, where no curve can run into it.
	Legend []key
}

// key names a curve by its colour, which is in CSS's spelling.
type key struct{ Name, Colour string }

// stripAspect is how many times longer than wide a map must be to be drawn as a strip.
const stripAspect = 8

// mapSide bounds a map's pixels. Points are picked and not averaged, which would hide the error.
const mapSide = 720

// shades leaves one colour of a PNG's palette for missing points.
const shades = 255

func dataURL(kind string, data []byte) template.URL {
	return template.URL("data:image/" + kind + ";base64," + base64.StdEncoding.EncodeToString(data))
}

func drawMaps(before, after, difference plane) (maps []picture, err error) {
	low, high := before.bounds()
	least, greatest := difference.bounds()
	worst := max(-least, greatest)
	values, errors := moreland.Kindlmann(), moreland.SmoothBlueRed()
	values.SetMax(1)
	errors.SetMax(1)
	for _, m := range []struct {
		title     string
		plane     plane
		colours   []color.Color
		low, high float64
	}{
		{"Original", before, values.Palette(shades).Colors(), low, high},
		{"Result", after, values.Palette(shades).Colors(), low, high},
		{"Error", difference, errors.Palette(shades).Colors(), 0 - worst, worst},
	} {
		p := picture{Title: m.title, Low: fmt.Sprintf("%.5g", m.low), High: fmt.Sprintf("%.5g", m.high)}
		p.Strip = max(m.plane.cols, m.plane.rows) > stripAspect*min(m.plane.cols, m.plane.rows)
		ramp := plane{1, shades, make([]float64, shades)}
		for i := range ramp.values {
			ramp.values[i] = float64(i)
		}
		p.Source, err = paint(m.plane, m.colours, m.low, m.high)
		if err != nil {
			return nil, err
		}
		p.Scale, err = paint(ramp, m.colours, 0, shades-1)
		if err != nil {
			return nil, err
		}
		maps = append(maps, p)
	}
	return maps, nil
}

func paint(p plane, colours []color.Color, low, high float64) (template.URL, error) {
	across, down := (p.cols+mapSide-1)/mapSide, (p.rows+mapSide-1)/mapSide
	if max(across, down) < min(p.rows, p.cols)/stripAspect {
		across = max(across, down)
		down = across
	}
	palette := append(color.Palette{color.Transparent}, colours...)
	out := image.NewPaletted(image.Rect(0, 0, p.cols/across, p.rows/down), palette)
	for i := range out.Pix {
		row, col := i/out.Stride*down, i%out.Stride*across
		value, share := p.values[row*p.cols+col], 0.5
		if high > low {
			share = min(max((value-low)/(high-low), 0), 1)
		}
		if !math.IsNaN(value) {
			out.Pix[i] = 1 + uint8(math.Round(share*(shades-1)))
		}
	}
	var data bytes.Buffer
	err := png.Encode(&data, out)
	return dataURL("png", data.Bytes()), err
}
