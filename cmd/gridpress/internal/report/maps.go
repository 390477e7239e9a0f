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
}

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
		p.Strip = max(m.plane.cols, m.plane.rows) > 8*min(m.plane.cols, m.plane.rows)
		ramp := plane{1, shades, make([]float64, shades)}
		for i := range ramp.values {
			ramp.values[i] = float64(i)
		}
		if p.Source, err = paint(m.plane, m.colours, m.low, m.high); err != nil {
			return nil, err
		}
		if p.Scale, err = paint(ramp, m.colours, 0, shades-1); err != nil {
			return nil, err
		}
		maps = append(maps, p)
	}
	return maps, nil
}

func paint(p plane, colours []color.Color, low, high float64) (template.URL, error) {
	across, down := (p.cols+mapSide-1)/mapSide, (p.rows+mapSide-1)/mapSide
	if max(across, down) < min(p.rows, p.cols)/8 {
		across = max(across, down)
		down = across
	}
	out := image.NewPaletted(image.Rect(0, 0, p.cols/across, p.rows/down), append(color.Palette{color.Transparent}, colours...))
	for i := range out.Pix {
		value, share := p.values[i/out.Stride*down*p.cols+i%out.Stride*across], 0.5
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
