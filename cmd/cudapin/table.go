package main

import (
	"math"

	"github.com/cudapin/cudapin/cmd/internal/wording"
)

const (
	// gap is the space between two columns.
	gap = 2
	// widestValue is the widest cell for which a sheet makes room in its column.
	widestValue = 24
	// narrowestColumn is the least room into which a row's last cell is wrapped.
	narrowestColumn = 30
)

// table prints rows in columns, and shortens a cell that is a path. A row's last cell does
// not widen its column, and is wrapped to the terminal.
func (s *stream) table(indent string, rows [][]styled) { s.printRows(indent, rows, math.MaxInt) }

// sheet prints rows of a label, a value and a detail. Unlike in a table, one
// long value, such as a path, does not push the details of the other rows aside.
func (s *stream) sheet(rows [][]styled) { s.printRows("", rows, widestValue) }

func (s *stream) printRows(indent string, rows [][]styled, widestCell int) {
	shown := make([][]styled, len(rows))
	for i, row := range rows {
		shown[i] = s.shownCells(row)
	}
	starts := columnStarts(len(indent), shown, widestCell)
	for _, row := range shown {
		s.printRow(row, starts)
	}
}

// fits reports whether a row of a table stays on one line.
func (s *stream) fits(indent string, rows [][]styled, i int) bool {
	last := len(rows[i]) - 1
	start := columnStarts(len(indent), rows, math.MaxInt)[last]
	return s.width() == 0 || start+wording.Width(rows[i][last].text) <= s.width()
}

func (s *stream) printRow(row []styled, starts []int) {
	last := len(row) - 1
	at := margins{first: starts[0], others: starts[last]}
	for i, cell := range row[:last] {
		s.printf("%s%s", blanks(at.first-at.cursor), cell)
		at.cursor = at.first + wording.Width(cell.text)
		at.first = max(starts[i+1], at.cursor+gap)
	}
	if s.width()-at.others < narrowestColumn {
		at.others = starts[0] + gap
	}
	s.fill(row[last], at)
}

// shownCells returns a row as it will be printed, without the empty cells at its end.
func (s *stream) shownCells(row []styled) []styled {
	for len(row) > 1 && row[len(row)-1].text == "" {
		row = row[:len(row)-1]
	}
	shown := make([]styled, len(row))
	for i, cell := range row {
		shown[i] = cell
		shown[i].text = escape(s.paths.Short(cell.text))
	}
	return shown
}

// columnStarts returns the position at which each column starts.
func columnStarts(first int, rows [][]styled, widestCell int) []int {
	var widths []int
	for _, row := range rows {
		for i, cell := range row[:len(row)-1] {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			if width := wording.Width(cell.text); width <= widestCell {
				widths[i] = max(widths[i], width)
			}
		}
	}
	starts := []int{first}
	for i, width := range widths {
		starts = append(starts, starts[i]+width+gap)
	}
	return starts
}

func cells(texts ...string) []styled {
	row := make([]styled, len(texts))
	for i, text := range texts {
		row[i] = plain(text)
	}
	return row
}

func heading(texts ...string) []styled {
	row := cells(texts...)
	for i := range row {
		row[i].colour = bold
	}
	return row
}
