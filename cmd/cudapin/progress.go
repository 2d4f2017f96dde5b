package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cudapin/cudapin/artifacts"
)

// progress shows downloads: as bars on a terminal, and elsewhere as a line at the start and now and then.
type progress struct {
	mu       sync.Mutex
	out      *stream
	terminal bool
	closed   bool
	running  []artifacts.Progress
	drawn    int // lines of bars on the screen
	last     time.Time
}

func newProgress(out *stream) *progress { return &progress{out: out, terminal: out.isTerminal()} }

func (p *progress) update(now artifacts.Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.running, func(r artifacts.Progress) bool { return r.Artifact.Path == now.Artifact.Path })
	interval := map[bool]time.Duration{true: 100 * time.Millisecond, false: 10 * time.Second}[p.terminal]
	switch {
	case p.closed || now.Ended && i < 0:
		return
	case now.Ended:
		p.running = slices.Delete(p.running, i, i+1)
	case i < 0:
		if p.running = append(p.running, now); !p.terminal {
			p.out.printf("cudapin: downloading %s%s\n", nameOf(now), map[bool]string{true: ", " + size(now.Total)}[now.Total >= 0])
		}
	case time.Since(p.last) < interval:
		p.running[i] = now
		return
	default:
		if p.running[i] = now; !p.terminal {
			for _, r := range p.running {
				p.out.printf("cudapin: downloading %s, %s\n", nameOf(r), amount(r))
			}
		}
	}
	p.last = time.Now()
	p.draw()
}

func (p *progress) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running, p.closed = nil, true
	p.draw()
}

func (p *progress) draw() {
	if !p.terminal {
		return
	}
	if p.drawn > 0 {
		p.out.printf("\x1b[%dA\x1b[J", p.drawn)
	}
	const width = 24
	for _, r := range p.running {
		filled := 0
		if r.Total > 0 {
			filled = int(width * min(r.Bytes, r.Total) / r.Total)
		}
		p.out.printf("%-24.24s [%s%s] %s\n", nameOf(r), styled{strings.Repeat("=", filled), green}, strings.Repeat(" ", width-filled), amount(r))
	}
	p.drawn = len(p.running)
}

func nameOf(p artifacts.Progress) string { return cmp.Or(p.Artifact.Name, p.Artifact.Package) }

func amount(p artifacts.Progress) string {
	if p.Total < 0 {
		return size(p.Bytes)
	}
	return fmt.Sprintf("%s of %s", size(p.Bytes), size(p.Total))
}
