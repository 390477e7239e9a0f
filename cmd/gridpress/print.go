package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// printable keeps names from a file on one line, and from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

func printJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// page gathers lines, whose cells are aligned where they follow each other.
type page struct{ strings.Builder }

func (p *page) line(format string, values ...any) { p.row(fmt.Sprintf(format, values...)) }

func (p *page) row(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		if number, ok := cell.(float64); ok {
			cell = fmt.Sprintf("%.4g", number)
		}
		texts[i] = printable(fmt.Sprint(cell))
	}
	p.WriteString(strings.Join(texts, "\t") + "\n")
}

func (p *page) print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, p.String()); err != nil {
		return err
	}
	return table.Flush()
}

func size(bytes int64) string { return humanize.Bytes(uint64(bytes)) }

func shape(lengths []int) string {
	if len(lengths) == 0 {
		return "-"
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(lengths), "[]"), " ", "x")
}

// progressBar returns a function that shows progress on a terminal, or nil, and one that clears the bar away.
// Both ignore errors, since a bar that cannot be drawn is no reason to stop.
func progressBar() (show func(done, total int64), clearBar func()) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil, func() {}
	}
	bar := progressbar.NewOptions64(1,
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionShowBytes(true),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionFullWidth(),
		progressbar.OptionClearOnFinish(),
	)
	show = func(done, total int64) {
		if total != bar.GetMax64() {
			bar.ChangeMax64(total)
		}
		// A bar that reaches its end is never drawn again.
		_ = bar.Set64(min(done, total-1))
	}
	return show, func() { _ = bar.Finish() }
}
