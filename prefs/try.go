package prefs

// Try returns what [Write] would do in a dry run. It starts from the files as c
// has read them, so trying many changes costs no further reads. c does not change.
func (c *Config) Try(change Change) (*Edit, error) {
	return planIn(c.view.clone(), change.apply)
}

// clone returns a view in which edits do not reach v.
func (v *view) clone() *view {
	cloned := *v
	cloned.files = make(files, len(v.files))
	for path, f := range v.files {
		copied := *f
		// An edit replaces a document's content as a whole, so a shallow copy is enough.
		if f.doc != nil {
			copied.doc = new(*f.doc)
		}
		cloned.files[path] = &copied
	}
	return &cloned
}
