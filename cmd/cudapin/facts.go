package main

import (
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/wording"
)

var nextLabel = styled{text: "Next", colour: bold}

// facts prints rows of a name and some cells that need no heading, such as "driver 550". A cell
// that all rows have is said once. The others stand in columns if those fit, and else run on.
func (s *stream) facts(names []styled, rows [][]string) {
	var shared []string
	for column := len(rows[0]) - 1; column >= 0; column-- {
		first := rows[0][column]
		differs := slices.ContainsFunc(rows, func(row []string) bool { return row[column] != first })
		if differs || (len(rows) == 1 && first != "") {
			continue
		}
		shared = slices.Insert(shared, 0, first)
		for i, row := range rows {
			rows[i] = slices.Delete(row, column, column+1)
		}
	}

	var table [][]styled
	for i, row := range rows {
		table = append(table, append([]styled{names[i]}, cells(row...)...))
	}
	for i := range rows {
		if !s.fits("  ", table, i) {
			table = s.runOn(names, rows)
			break
		}
	}
	s.table("  ", table)
	if text := wording.Join("; ", shared...); text != "" {
		s.item("all: " + text)
	}
}

// runOn puts the cells of each row behind its name, and starts a new line only between two cells.
func (s *stream) runOn(names []styled, rows [][]string) (table [][]styled) {
	longest := slices.MaxFunc(names, func(a, b styled) int { return len(a.text) - len(b.text) })
	room := s.width() - len(longest.text) - 2*gap
	for i, row := range rows {
		name, line := names[i], ""
		for _, cell := range row {
			if line != "" && wording.Width(wording.Join("; ", line, cell)) > room {
				table = append(table, []styled{name, plain(line)})
				name, line = plain(""), ""
			}
			line = wording.Join("; ", line, cell)
		}
		table = append(table, []styled{name, plain(line)})
	}
	return table
}

// labelled returns a cell for [stream.facts], which is empty if the value is.
func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + " " + value
}
