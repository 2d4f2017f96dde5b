# Finds what a project lacks, without Pkg, which is slow to load.

# This code runs once, so compiling it would only cost time.
Base.Experimental.@compiler_options compile = min optimize = 0 infer = false

using Base: PkgId, UUID, SHA1
using Base.BinaryPlatforms

# By UUID, since the load path need not have the standard libraries.
const Artifacts = Base.require(PkgId(UUID("56f22d72-fd6d-98f1-02f0-08ddc0907c33"), "Artifacts"))

# An installed package. The collections below are of types that Julia has compiled already.
struct Package
    id::PkgId
    dir::String
    project::Dict{String,Any}
end

function project_in(dir)
    file = Base.env_project_file(dir)
    file isa String ? Base.parsed_toml(file) : Dict{String,Any}()
end

table(project, name) = get(project, name, Dict{String,Any}())

# For older Julias, a package may list a weak dependency under [deps] too.
function deps_of(project)
    deps = copy(table(project, "deps"))
    for name in keys(table(project, "weakdeps"))
        delete!(deps, name)
    end
    deps
end

# Returns the UUIDs, by name, of the packages that a job can load.
function roots()
    dir = dirname(Base.active_project())
    project = project_in(dir)
    deps, name = deps_of(project), get(project, "name", "")
    if haskey(project, "uuid") && isfile(joinpath(dir, "src", name * ".jl"))
        deps[name] = project["uuid"]
    end
    deps
end

# Returns all that the project depends on, by UUID. A package that is not installed is only its name.
function walk(deps=roots(), found=Dict{String,Any}())
    for (name, uuid) in deps
        haskey(found, uuid) && continue
        id = PkgId(UUID(uuid), name)
        path = Base.locate_package(id)
        found[uuid] = name
        path === nothing && continue
        dir = dirname(dirname(path))
        found[uuid] = Package(id, dir, project_in(dir))
        walk(deps_of(found[uuid].project), found)
    end
    found
end

# Another platform gets this Julia's ABI, by which many artifacts are chosen.
function platform_of(triplet)
    triplet == "host" && return HostPlatform()
    platform = parse(Platform, triplet)
    for tag in ("libgfortran_version", "cxxstring_abi", "julia_version")
        haskey(HostPlatform(), tag) && (platform[tag] = HostPlatform()[tag])
    end
    platform
end

function has_file(dir)
    for name in readdir(dir)
        path = joinpath(dir, name)
        (isfile(path) || (isdir(path) && !islink(path) && has_file(path))) && return true
    end
    false
end

artifact_dir(entry) = Artifacts.artifact_path(SHA1(entry["git-tree-sha1"]))

# A purge of a scratch filesystem leaves the directories, which Julia and Pkg take for the artifact.
function is_hollow(entry, dir=artifact_dir(entry))
    isdir(dir) && !has_file(dir) || return false
    # The empty tree, and an override, are meant to be so.
    tree = entry["git-tree-sha1"]
    tree != "4b825dc642cb6eb9a060e54bf8d69288fbee4904" && Artifacts.query_override(SHA1(tree)) === nothing
end

is_installed(entry, dir=artifact_dir(entry)) = isdir(dir) && !is_hollow(entry, dir)

is_lazy(entry) = get(entry, "lazy", false)

hook_of(package) = joinpath(package.dir, ".pkg", "select_artifacts.jl")

# Returns the entries, by name, that a package's hook chooses. Like Pkg, it gives the hook a Julia of its own.
function run_hook(package, platform)
    code = Base.load_path_setup_code() * "include($(repr(hook_of(package))))"
    mktemp() do answer, _
        run(pipeline(`$(Base.julia_cmd()) -O0 --startup-file=no -e $code $(triplet(platform))`; stdout=answer, stderr=devnull))
        Base.parsed_toml(answer)
    end
end

# A JLL's hook needs its own files, and the list to choose from.
function has_lost_hook(dir)
    hooks = joinpath(dir, ".pkg")
    isdir(hooks) && endswith(dirname(dir), "_jll") && !(has_file(hooks) && isfile(joinpath(dir, "Artifacts.toml")))
end

# A JLL with BinaryBuilder's wrappers downloads as it loads. Precompiling loads it only if another package depends on it.
downloads_in_job(jll) = isdir(joinpath(jll.dir, "src", "wrappers")) && haskey(roots(), jll.id.name)

# Returns the artifacts that a package lacks, as (name, entry, file). Those with a cuda tag are cudapin's concern.
function absent_artifacts(package, platform, offline)
    file = joinpath(package.dir, "JuliaArtifacts.toml")
    isfile(file) || (file = joinpath(package.dir, "Artifacts.toml"))
    absent = []
    isfile(file) || return absent
    # Other packages than JLLs may list gigabytes of data as lazy.
    include_lazy = endswith(package.id.name, "_jll") && (offline || downloads_in_job(package))
    listed = Artifacts.load_artifacts_toml(file)
    for (name, entry) in Artifacts.select_downloadable_artifacts(listed, file; platform, include_lazy=true)
        (haskey(entry, "cuda") || is_installed(entry)) && continue
        is_lazy(entry) && !include_lazy && !is_hollow(entry) && continue
        # Running a hook is slow, so any build that it might choose will do.
        fits = build -> platforms_match(Artifacts.unpack_platform(build, name, file), platform)
        isfile(hook_of(package)) && listed[name] isa Vector && any(build -> is_installed(build) && fits(build), listed[name]) && continue
        push!(absent, (name, entry, file))
    end
    (isempty(absent) || !isfile(hook_of(package))) && return absent
    # The hook may want none of them, as OpenMPI's does where MPICH is chosen. If it fails, Pkg will say why.
    try
        [(name, entry, file) for (name, entry) in run_hook(package, platform) if !is_installed(entry)]
    catch
        absent
    end
end

manifest_file() = Base.project_file_manifest_path(Base.active_project())

# Returns the Manifest's entries, as a list for each name.
manifest() = manifest_file() === nothing ? Dict{String,Any}() : Base.get_deps(Base.parsed_toml(manifest_file()))

build_log(tree) = joinpath(DEPOT_PATH[1], "scratchspaces", "44cfe95a-1eb2-52ea-b672-e2afdf69b78f", string(tree), "build.log")

tree_of(package) = get(first(manifest()[package.id.name]), "git-tree-sha1", nothing)

# Pkg runs a build script only as it downloads a package, which resolving has done already. It leaves a log, even if the script throws.
function is_unbuilt(package)
    isfile(joinpath(package.dir, "deps", "build.jl")) && startswith(package.dir, joinpath(DEPOT_PATH[1], "packages")) || return false
    tree_of(package) === nothing && return false
    log = build_log(tree_of(package))
    !isfile(log) || occursin(r"^in expression starting at .*build\.jl"m, read(log, String))
end

# Returns the extensions of a package whose triggers are all among some packages, given by UUID.
function extensions(package, among)
    found = []
    for (name, triggers) in table(package.project, "extensions")
        uuids = merge(table(package.project, "deps"), table(package.project, "weakdeps"))
        is_triggered = all(trigger -> haskey(among, get(uuids, trigger, "")), triggers isa String ? [triggers] : triggers)
        is_triggered && push!(found, PkgId(Base.uuid5(package.id.uuid, name), name))
    end
    found
end

# A package that turns precompiling off has no cache, and nor has any that depends on it.
function refuses_cache(package)
    packages = walk(Dict{String,Any}(package.id.name => string(package.id.uuid)))
    any(p -> occursin(r"^\s*__precompile__\(false\)"m, read(Base.locate_package(p.id), String)), values(packages))
end

# Returns the name of a package that a job would precompile as it loads some, or nothing.
function first_uncached(deps, packages, is_cached)
    for uuid in values(deps)
        package = packages[uuid]
        is_cached(package.id) && continue
        name = refuses_cache(package) ? first_uncached(deps_of(package.project), packages, is_cached) : package.id.name
        name === nothing || return name
    end
end

# Julia throws on a cache file that is cut short. Precompiling removes it.
function is_precompiled(id; options...)
    try
        Base.in_sysimage(id) || Base.isprecompiled(id; options...)
    catch problem
        problem isa EOFError || rethrow()
        false
    end
end

# A table of a project, or a list of a Manifest.
names_in(list) = list isa Dict ? keys(list) : list

# Tells where the Manifest no longer describes a package in development, or this Julia's standard libraries.
function tell_outdated()
    for (name, entries) in manifest(), entry in entries
        if haskey(entry, "path")
            project = project_in(joinpath(dirname(manifest_file()), entry["path"]))
            has_deps = keys(deps_of(project)) ⊆ names_in(table(entry, "deps"))
            has_deps && keys(table(project, "extensions")) ⊆ keys(table(entry, "extensions")) || tell("changed", name)
        elseif !haskey(entry, "git-tree-sha1") && !isdir(joinpath(Sys.STDLIB, name))
            tell("gone", name)
        end
    end
end

function look(network, triplets...)
    tell_outdated()
    packages = walk()
    for package in values(packages)
        package isa String && return tell("package", package)
        has_lost_hook(package.dir) && return tell("package", package.id.name)
    end
    for triplet in triplets
        platform = platform_of(triplet)
        for package in values(packages)
            isempty(absent_artifacts(package, platform, network == "offline")) || tell("artifact", package.id.name)
        end
    end

    stale_cache = Dict{Base.StaleCacheKey,Bool}()
    is_cached(id) = is_precompiled(id; stale_cache)
    name = first_uncached(roots(), packages, is_cached)
    for package in values(packages)
        is_unbuilt(package) && tell("unbuilt", package.id.name)
        for id in extensions(package, packages)
            name !== nothing || is_cached(id) || refuses_cache(package) || (name = id.name)
        end
    end
    name === nothing || tell("uncached", name)
end

# Calls the function that the first argument names with the others.
function main()
    tell("julia", VERSION)
    try
        getfield(Main, Symbol(ARGS[1]))(ARGS[2:end]...)
        tell("done")
    catch problem
        tell("error", sprint(showerror, problem))
        exit(1)
    end
end
