package jpeg2000

// analyze applies the reversible 5/3 wavelet (annex F.4), and lays the subbands out as synthesis reads them. It
// overwrites the image.
func analyze(coefficients, image []int32, width, height, levels int) {
	stride := width
	for range levels {
		row := func(y int) []int32 { return image[y*width:][:width] }
		liftRows(row, height)
		lowWidth, lowHeight := shrink(width, 1), shrink(height, 1)
		for y := range height {
			dst := coefficients[(y%2*lowHeight+y/2)*stride:]
			liftAcross(dst[:lowWidth], dst[lowWidth:width], row(y))
		}
		width, height = lowWidth, lowHeight
		for y := range height {
			copy(row(y), coefficients[y*stride:])
		}
	}
	if levels == 0 {
		copy(coefficients, image)
	}
}

// liftRows turns the odd rows into high-pass ones and the even rows into low-pass ones. The edges are mirrored.
func liftRows(row func(y int) []int32, height int) {
	if height == 1 {
		return
	}
	mirrored := func(y int) []int32 { return row(min(max(y, -y), 2*(height-1)-y)) }
	for y := 0; y < height; y += 2 {
		even := row(y)
		if y+1 < height {
			odd, next := row(y + 1)[:len(even)], mirrored(y + 2)[:len(even)]
			for x, value := range even {
				odd[x] -= (value + next[x]) >> 1
			}
		}
		before, after := mirrored(y - 1)[:len(even)], mirrored(y + 1)[:len(even)]
		for x := range even {
			even[x] += (before[x] + after[x] + 2) >> 2
		}
	}
}

// liftAcross does the same within a row.
func liftAcross(low, high, row []int32) {
	var before int32 // the high-pass coefficient to the left
	for i := range high {
		next := row[2*i]
		if 2*i+2 < len(row) {
			next = row[2*i+2]
		}
		high[i] = row[2*i+1] - (row[2*i]+next)>>1
		if i == 0 {
			before = high[0]
		}
		low[i] = row[2*i] + (before+high[i]+2)>>2
		before = high[i]
	}
	if len(low) > len(high) {
		low[len(high)] = row[len(row)-1] + (2*before+2)>>2
	}
}
