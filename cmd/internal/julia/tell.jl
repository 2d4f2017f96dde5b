# Tells cudapin a fact: one line, with the marker, a key and a value. result.go reads them.
function tell(key, value="")
    for line in split(string(value), '\n')
        # One short write, so that no other output can land inside the line.
        write(stdout, string(marker, key, "\t", first(line, 900), "\n"))
    end
    flush(stdout)
end
