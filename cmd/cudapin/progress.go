package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cudapin/cudapin/artifacts"
)

const (
	// barInterval is the least time between two drawings of the bars.
	barInterval = 100 * time.Millisecond
	// lineInterval is the least time between two lines with the amounts.
	lineInterval = 10 * time.Second
	barWidth     = 24
)

// progress shows downloads. A terminal gets bars; a log gets a line at the start and now and then.
type progress struct {
	out      *stream
	terminal bool
	running  []artifacts.Progress
	// barsDrawn is the number of lines that the next drawing must erase.
	barsDrawn int
	lastShown time.Time
}

func newProgress(out *stream) *progress {
	return &progress{out: out, terminal: out.isTerminal()}
}

func (p *progress) update(now artifacts.Progress) {
	i := slices.IndexFunc(p.running, func(r artifacts.Progress) bool { return r.Artifact.Path == now.Artifact.Path })
	isRunning := i >= 0
	switch {
	case now.Waiting != "":
		p.sayWaiting(now)
	case now.Ended && isRunning:
		p.running = slices.Delete(p.running, i, i+1)
		p.drawBars()
	case now.Ended:
		// It failed before its first byte, so it was never shown.
	case isRunning:
		p.running[i] = now
		p.refresh()
	default:
		p.start(now)
	}
}

// close erases the bars.
func (p *progress) close() { p.eraseBars() }

func (p *progress) start(download artifacts.Progress) {
	p.running = append(p.running, download)
	p.lastShown = time.Now()
	switch {
	case p.terminal:
		p.drawBars()
	case download.Total < 0:
		p.out.printf("cudapin: downloading %s\n", downloadName(download))
	default:
		p.out.printf("cudapin: downloading %s, %s\n", downloadName(download), size(download.Total))
	}
}

// refresh shows the amounts again, if it is time to.
func (p *progress) refresh() {
	interval := lineInterval
	if p.terminal {
		interval = barInterval
	}
	if time.Since(p.lastShown) < interval {
		return
	}
	p.lastShown = time.Now()
	if p.terminal {
		p.drawBars()
		return
	}
	for _, download := range p.running {
		p.out.printf("cudapin: downloading %s, %s\n", downloadName(download), downloadAmount(download))
	}
}

func (p *progress) sayWaiting(download artifacts.Progress) {
	p.eraseBars()
	p.out.prose(plain("waiting for "+downloadName(download)), download.Waiting)
	p.drawBars()
}

func (p *progress) eraseBars() {
	if p.barsDrawn > 0 {
		p.out.printf("\x1b[%dA\x1b[J", p.barsDrawn)
		p.barsDrawn = 0
	}
}

func (p *progress) drawBars() {
	if !p.terminal {
		return
	}
	p.eraseBars()
	for _, download := range p.running {
		filled := 0
		if download.Total > 0 {
			filled = int(barWidth * min(download.Bytes, download.Total) / download.Total)
		}
		bar := styled{text: strings.Repeat("=", filled), colour: green}
		rest := strings.Repeat(" ", barWidth-filled)
		p.out.printf("%-24.24s [%s%s] %s\n", downloadName(download), bar, rest, downloadAmount(download))
	}
	p.barsDrawn = len(p.running)
}

func downloadName(p artifacts.Progress) string { return cmp.Or(p.Artifact.Name, p.Artifact.Package) }

func downloadAmount(p artifacts.Progress) string {
	if p.Total < 0 {
		return size(p.Bytes)
	}
	return fmt.Sprintf("%s of %s", size(p.Bytes), size(p.Total))
}
