# Leaves work for the next run. It follows look.jl.

# sync changes no other depot.
is_ours(path) = startswith(abspath(path), abspath(DEPOT_PATH[1], ""))

# sync loads the project only after it has precompiled something. This returns the cache files whose removal makes it
# do so at the least cost: those of one direct dependency, on which nothing depends if possible.
function cheapest_caches()
    packages = walk()
    any(package -> package isa String, values(packages)) && return []
    first_uncached(roots(), packages, is_precompiled) === nothing || return []
    choices = []
    for (name, uuid) in roots()
        id = packages[uuid].id
        files = filter(file -> is_precompiled(id; cachepaths=[file]), Base.find_all_in_cache_path(id))
        dependents = count(package -> haskey(deps_of(package.project), name), values(packages))
        !isempty(files) && all(is_ours, files) && push!(choices, (dependents, filesize(files[1]), files))
    end
    isempty(choices) ? [] : last(minimum(choices))
end

uncache() = foreach(rm, cheapest_caches())
