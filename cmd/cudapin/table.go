package main

import (
	"strings"
	"unicode/utf8"
)

// table prints rows in columns. A row's last cell does not widen its column.
func (s *stream) table(indent string, rows [][]styled) {
	width := func(cell styled) int { return utf8.RuneCountInString(escape(cell.text)) }
	var widths []int
	for i, row := range rows {
		for len(row) > 1 && row[len(row)-1].text == "" {
			row = row[:len(row)-1]
		}
		rows[i] = row
		for column, cell := range row[:len(row)-1] {
			if column == len(widths) {
				widths = append(widths, 0)
			}
			widths[column] = max(widths[column], width(cell))
		}
	}
	for _, row := range rows {
		s.printf("%s", indent)
		for column, cell := range row[:len(row)-1] {
			s.printf("%s%s", cell, strings.Repeat(" ", widths[column]-width(cell)+2))
		}
		s.printf("%s\n", row[len(row)-1])
	}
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
