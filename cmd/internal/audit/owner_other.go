//go:build !unix

package audit

// ownerOf returns "", since owners have no numbers here.
func ownerOf(string) string { return "" }
