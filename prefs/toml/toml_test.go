package toml

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

// dialect is the list that the realworld suite puts to Julia itself.
func dialect(t testing.TB) (accepted, rejected []string) {
	t.Helper()
	data, err := os.ReadFile("../../testdata/cases/dialect.json")
	if err != nil {
		t.Fatal(err)
	}
	var lists struct{ Accepted, Rejected []string }
	if err := json.Unmarshal(data, &lists); err != nil {
		t.Fatal(err)
	}
	return lists.Accepted, lists.Rejected
}

func TestDialect(t *testing.T) {
	accepted, rejected := dialect(t)
	for _, text := range append(accepted, "# caf\xe9\na = 'caf\xe9'\n") {
		if _, err := Parse([]byte(text)); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
	for _, text := range rejected {
		if _, err := Parse([]byte(text)); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestErrorsNameLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"[a]\nx = 1\n\n[a]\n":                 "line 4: a is already defined on line 1",
		"\r\r\nx = 1\rx = 2":                  "line 4: x is already defined on line 3",
		"\nversion = 12.4.1\n":                "line 2: expected newline but got U+002E '.'; text and versions need quotes",
		"version = “12.4”":                    "line 1: unexpected character '“'",
		"\xff\xfe[\x00a\x00]\x00":             "line 1: the file is not UTF-8",
		"\n\np = \"C:\\cuda\"":                "single quotes",
		"\n\na = { b = 1, }":                  "line 3: Julia allows no line break",
		"```toml\na = 1\n```\n":               "line 1: this line is a Markdown fence",
		"a = 1\n<<<<<<< HEAD\n":               "line 2: the file holds an unresolved merge conflict",
		"a = 1\nb = \"12.":                    "line 2: ",
		strings.Repeat("a.", 20000) + "a = 1": "more than 10000 parts",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

var target = []string{"R", "v"}

func TestEdits(t *testing.T) {
	set := func(d *Doc) error { return d.Set(target, "new", "") }
	nested := func(d *Doc) error { return d.Set([]string{"p", "R", "v"}, "new", "why") }
	remove := func(d *Doc) error { return d.Delete(target) }
	include := func(d *Doc) error { return d.Include(target, "x") }
	exclude := func(d *Doc) error { return d.Exclude(target, "x") }
	for _, c := range []struct {
		edit     func(*Doc) error
		from, to string
	}{
		{set, "", "[R]\nv = \"new\"\n"},
		{set, "[R]\nv   =   12.4  # why\n", "[R]\nv   =   \"new\"  # why\n"},
		{set, "[R]\nv = 'new'\n", "[R]\nv = 'new'\n"},
		{set, "[R]\nv = [\n 1,\n]\nw = 1\n", "[R]\nv = \"new\"\nw = 1\n"},
		{set, "[R] # caf\xe9\n\n[S]\n", "[R] # caf\xe9\nv = \"new\"\n\n[S]\n"},
		{set, "[R]\n  a = 1 # x\n\n# about S\n[S]\n", "[R]\n  a = 1 # x\n  v = \"new\"\n\n# about S\n[S]\n"},
		{set, "R.a = 1\n[S]\n", "R.a = 1\nR.v = \"new\"\n[S]\n"},
		{set, "R = { a = 1 }\n", "R = { a = 1, v = \"new\" }\n"},
		{set, "R = {}\n", "R = {v = \"new\"}\n"},
		{set, "[R.sub]\na = 1\n", "[R.sub]\na = 1\n\n[R]\nv = \"new\"\n"},
		{set, "s = '''\n[R]\n'''\n", "s = '''\n[R]\n'''\n\n[R]\nv = \"new\"\n"},
		{set, "[ \"\\u0052\" ]\n'v' = 1\n", "[ \"\\u0052\" ]\n'v' = \"new\"\n"},
		{nested, "[p]\nS = 1\n", "[p]\nS = 1\n\n[p.R]\n# why\nv = \"new\"\n"},
		{nested, "[p]\nR.a = 1\n", "[p]\nR.a = 1\n# why\nR.v = \"new\"\n"},
		{nested, "p.S.a = 1\n", "p.S.a = 1\n# why\np.R.v = \"new\"\n"},
		{nested, "p = { S = {} }\n", "p = { S = {}, R.v = \"new\" }\n"},
		{nested, "p = { R.a = 1, S = 2 }\n", "p = { R.a = 1, R.v = \"new\", S = 2 }\n"},
		{remove, "a = 1\n\n[R]\nv = 1\n", "a = 1\n"},
		{remove, "a = 1\n\n[R]\nv = 1\n\n[S]\n", "a = 1\n\n[S]\n"},
		{remove, "[R] # head\nv = 1 # tail\n", "# head\n# tail\n"},
		{remove, "[R]\nv = 1\nw = 2\n", "[R]\nw = 2\n"},
		{remove, "R.v = 1\nb = 2\n", "b = 2\n"},
		{remove, "R = { v = 1, w = 2 }\n", "R = { w = 2 }\n"},
		{remove, "R = { w = 2, v = 1 }\n", "R = { w = 2 }\n"},
		{remove, "R = { v = 1 }\nb = 2\n", "b = 2\n"},
		{remove, "[S]\n", "[S]\n"},
		{include, "[R]\n", "[R]\nv = [\"x\"]\n"},
		{include, "[R]\nv = [\n  'a', # why\n]\n", "[R]\nv = [\n  'a', \"x\", # why\n]\n"},
		{include, "[R]\nv = 'x'\n", "[R]\nv = [\"x\"]\n"},
		{exclude, "[R]\nv = ['x', 'a', 'x']\n", "[R]\nv = ['a']\n"},
		{exclude, "[R]\nv = [\n  'a', # why,\n  'x'\n]\n", "[R]\nv = [\n  'a', # why,\n]\n"},
		{exclude, "[R]\nv = ['x']\n", ""},
	} {
		for _, eol := range []string{"\n", "\r\n", "\r"} {
			if c.from == "" && eol != "\n" {
				continue
			}
			from, want := strings.ReplaceAll(c.from, "\n", eol), strings.ReplaceAll(c.to, "\n", eol)
			d := mustParse(t, from)
			if err := c.edit(d); err != nil || string(d.Bytes()) != want {
				t.Errorf("%q: got %q, %v; want %q", from, d.Bytes(), err, want)
			}
		}
	}
}

func TestSetSuppliesAFinalNewline(t *testing.T) {
	for from, want := range map[string]string{
		"[R]\r\na = 1": "[R]\r\na = 1\r\nv = \"new\"\r\n",
		"# note":       "# note\n\n[R]\nv = \"new\"\n",
	} {
		d := mustParse(t, from)
		if err := d.Set(target, "new", ""); err != nil || string(d.Bytes()) != want {
			t.Errorf("%q: got %q, %v", from, d.Bytes(), err)
		}
	}
}

func TestSetRefusesWithoutChange(t *testing.T) {
	for _, from := range []string{"R = 1\n", "[[R]]\n", "[R.v]\na = 1\n", "R.v.a = 1\n"} {
		d := mustParse(t, from)
		if err := d.Set(target, "new", ""); err == nil || string(d.Bytes()) != from {
			t.Errorf("%q: got %q, %v", from, d.Bytes(), err)
		}
	}
}

func mustParse(t testing.TB, text string) *Doc {
	t.Helper()
	d, err := Parse([]byte(text))
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return d
}

// FuzzEdit holds the editor to go-toml's own decoder, which shares none of its tree.
func FuzzEdit(f *testing.F) {
	accepted, rejected := dialect(f)
	for _, text := range append(append(accepted, rejected...), "R = { v = ['x', 'y'] }", "[R]\nv = 1\n[R.s]\n", "R.a = 1") {
		f.Add([]byte(text), "12.4\"\\\n")
	}
	f.Fuzz(func(t *testing.T, data []byte, value string) {
		d, err := Parse(data)
		if err != nil {
			if e, ok := errors.AsType[*Error](err); !ok || e.Line < 1 {
				t.Fatalf("no position in %v", err)
			}
			return
		}
		value = strings.ToValidUTF8(value, "")
		_ = d.Exclude(target, "x")
		if d.Set(target, value, "why") != nil {
			return
		}
		before, after := map[string]any{}, map[string]any{}
		if toml.Unmarshal(data, &before) == nil {
			if err := toml.Unmarshal(d.Bytes(), &after); err != nil {
				t.Fatalf("%q: %v", d.Bytes(), err)
			}
			table, _ := before["R"].(map[string]any)
			if table == nil {
				table = map[string]any{}
			}
			table["v"], before["R"] = value, table
			if !reflect.DeepEqual(before, after) && !bytes.Contains(data, []byte("nan")) {
				t.Fatalf("got %v, want %v", after, before)
			}
		}
		if err := d.Delete(target); err != nil || d.Root.Get(target...) != nil {
			t.Fatalf("%q: %v", d.Bytes(), err)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for _, keys := range []int{8000, 80000} {
		var data []byte
		for i := range keys {
			data = fmt.Appendf(data, "k%d = 1\n", i)
		}
		b.Run(fmt.Sprint(keys, "keys"), func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				mustParse(b, string(data))
			}
		})
	}
}
