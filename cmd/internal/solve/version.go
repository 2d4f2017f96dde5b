package solve

import (
	"cmp"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/cluster"
	node "github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
)

// How the search chooses a version.

// wantsVersion reports whether another version is worth looking for.
func (s search) wantsVersion(current *state) bool {
	if isOthersToolkit(s.start.Results[0]) {
		return false
	}
	for i, result := range current.Results {
		mayGainType := current.Nodes.HasTypes && result.Findings.Any(needsCompatDriver)
		if mayGainType || result.Findings.Any(asksForVersion) || comesToNeedCompatDriver(s.start.Results[i], result) {
			return true
		}
	}
	return false
}

// isOthersToolkit reports whether the toolkit here is one that CUDA.jl neither finds nor
// could use, such as the wheels of a Python environment. Its version is no pin for Julia.
func isOthersToolkit(result *check.Result) bool {
	return result.Pin.Local && result.Audit != nil && result.Audit.Unreachable && len(result.Audit.Missing) > 0
}

// bestVersion tries the candidates. It returns nil if none is allowed.
func (s search) bestVersion(current *state) (best *state) {
	// objection is what stood against the candidate that was tried last.
	objection := ""
	var bestScore score
	for _, candidate := range candidatesFor(current.Check) {
		tried := s.withVersion(current, candidate.Version)
		// Listing the JLL may bring an ignored local mode to life, for which this is no candidate.
		if tried == nil || tried.Results[0].Pin.Local != current.Results[0].Pin.Local {
			continue
		}
		score := scoreOf(tried.Check)
		lost := s.othersLost(tried.Check)
		score.lostOthers = len(lost)
		if (best == nil || score.isBetterThan(bestScore)) && s.isAllowed(tried) {
			bestScore = score
			tried.why = cmp.Or(objection, candidate.Why)
			best = tried
		}
		brief, isAtFault := objectionTo(tried.Check)
		if lost != nil && !isAtFault {
			brief, isAtFault = "it is the newest that still works on "+cluster.Names(lost), true
		}
		if best == tried && !isAtFault {
			break // No other version can do better.
		}
		objection = cmp.Or(brief, objection)
	}
	return best
}

// othersServed returns the types that --on leaves out, and that the present pin serves.
func othersServed(c *cluster.Check) []*node.Node {
	if c.Project.Config.Runtime.Version.State != prefs.Set {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.Nodes.Others), func(n *node.Node) bool { return !servesNode(c, n) })
}

// othersLost names those of them that a changed project no longer works on.
func (s search) othersLost(changed *cluster.Check) (names []string) {
	for _, n := range s.others {
		if !servesNode(changed, n) {
			names = append(names, n.Name)
		}
	}
	return names
}

func servesNode(c *cluster.Check, n *node.Node) bool {
	return isServed(cluster.Alone(n).Check(c.Project, c.Policy).Results[0])
}

// candidatesFor returns the versions that any node could be pinned to. The order is
// that of a node whose driver is unknown, if there is one, since it is the most cautious.
func candidatesFor(c *cluster.Check) []candidate {
	cautious := slices.IndexFunc(c.Results, func(result *check.Result) bool { return result.DriverCUDA().IsZero() })
	first := c.Results[max(cautious, 0)]
	list := candidates(first)
	for _, result := range c.Results {
		if result.Platform == first.Platform {
			continue
		}
		for _, other := range candidates(result) {
			if !slices.ContainsFunc(list, func(listed candidate) bool { return listed.Version == other.Version }) {
				older := slices.IndexFunc(list, func(listed candidate) bool { return listed.Version.Compare(other.Version) < 0 })
				if older < 0 {
					older = len(list)
				}
				list = slices.Insert(list, older, other)
			}
		}
	}
	return list
}

// objectionTo says what stands against the pinned version, if anything does.
func objectionTo(c *cluster.Check) (brief string, isAtFault bool) {
	for _, result := range c.Results {
		for _, finding := range result.Findings {
			isAtFault = isAtFault || finding.BlamesVersion
			if !finding.BlamesVersion || finding.Brief == "" {
				continue
			}
			brief = finding.Brief
			if c.Nodes.HasTypes {
				brief = "on " + cluster.Names([]string{result.Node.Name}) + ", " + brief
			}
		}
	}
	return brief, isAtFault
}

// withVersion returns the state with a version pinned, or nil if the files cannot be edited.
func (s search) withVersion(current *state, version cuda.Version) *state {
	if current.withVersions == nil {
		current.withVersions = map[cuda.Version]*state{}
	}
	if _, isTried := current.withVersions[version]; !isTried {
		current.withVersions[version] = s.try(current, &prefs.Change{Version: new(version)}, nil)
	}
	return current.withVersions[version]
}
