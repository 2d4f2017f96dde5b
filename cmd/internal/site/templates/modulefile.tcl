module-whatis "The site's CUDA preferences for Julia"
proc ModulesHelp {} {
  puts stderr "Gives Julia this site's CUDA version. A project's own pin wins over it. In your project:"
  puts stderr "  cudapin check     says on which nodes it works"
  puts stderr "  cudapin fix       pins a CUDA version that works"
  puts stderr "  cudapin status    prints the report to send to the help desk"
}
set site @SITE@
set default {@:@v#.#:@stdlib}
set lmod [expr {[info exists ModuleTool] && $ModuleTool eq "Lmod"}]

proc cudapin_get {name} {
  if {[info exists ::env($name)]} { return $::env($name) }
  return ""
}

# Unsets a variable while unloading. Environment Modules shows setenv's value to
# the next module of the same command, so that must be empty.
proc cudapin_unset {name} { setenv $name "" }

# Lmod pastes an entry of a list into Lua without escaping it.
proc cudapin_entry {text} {
  if {$::lmod} { return [string map {\\ \\\\ \" \\\" \n \\n} $text] }
  return $text
}

# Sets a variable, and gives it its old value back on unloading. Only Lmod's
# pushenv will do: that of Environment Modules cuts a value at its first colon.
proc cudapin_set {name value} {
  set current [cudapin_get $name]
  set old __CUDAPIN_OLD_$name
  if {$::lmod} {
    pushenv $name $value
    # Lmod saves the old value only after this file has run, so it must still be there.
    set ::env($name) $current
    if {$current eq ""} { unset ::env($name) }
  } elseif {![module-info mode remove]} {
    if {$current ne ""} { setenv $old $current }
    setenv $name $value
  } else {
    # On unloading, unsetenv sets. What another module has unset meanwhile stays so.
    set saved [cudapin_get $old]
    if {$saved ne "" && ($current ne "" || $value eq "")} { unsetenv $name $saved } else { cudapin_unset $name }
    cudapin_unset $old
  }
}

# Unsets a variable until unloading. Lmod cannot restore it for a Tcl file.
proc cudapin_hide {name} {
  set old __CUDAPIN_OLD_$name
  if {![module-info mode remove]} {
    if {!$::lmod && [cudapin_get $name] ne ""} { setenv $old $::env($name) }
    unsetenv $name
  } elseif {[cudapin_get $old] ne ""} {
    unsetenv $name $::env($old)
    cudapin_unset $old
  }
}

# The site that is loaded last replaces the other, whether or not that is a module.
set before [cudapin_get JULIA_LOAD_PATH]
if {[module-info mode load]} {
  set module [cudapin_get __CUDAPIN_MODULE]
  set other [cudapin_get CUDAPIN_LOADED_SITE]
  # Lmod unloads only after this file has run, so work out whether that empties the load path.
  if {$before eq $other || ($before eq "$default:$other" && [cudapin_get __CUDAPIN_SET_LOAD_PATH] ne "")} { set before "" }
  if {$module ne "" && $module ne [module-info name]} {
    if {$lmod} {
      # By the name that was typed too, or "module load A B" fails because A is not loaded.
      module unload $module {*}[cudapin_get __CUDAPIN_MODULE_TYPED]
    } elseif {[info exists ModuleTool]} {
      # Without --not-req, users could not go back to the other. Older releases lack it.
      module unload --not-req $module
    } else {
      module unload $module
    }
  }
  if {$other ne "" && $other ne $site} { remove-path JULIA_LOAD_PATH [cudapin_entry $other] }
}
if {[module-info mode remove]} { cudapin_unset __CUDAPIN_MODULE } else { setenv __CUDAPIN_MODULE [module-info name] }
if {$lmod} { setenv __CUDAPIN_MODULE_TYPED [module-info specified] }

# The site alone would hide the project and the standard library, so an empty
# load path gets the default first. Unloading takes that away again.
if {[module-info mode load] && $before eq ""} {
  setenv JULIA_LOAD_PATH $default
  setenv __CUDAPIN_SET_LOAD_PATH 1
}
append-path JULIA_LOAD_PATH [cudapin_entry $site]
if {[module-info mode remove] && [cudapin_get __CUDAPIN_SET_LOAD_PATH] ne "" && $before eq "$default:$site"} {
  cudapin_unset JULIA_LOAD_PATH
  cudapin_unset __CUDAPIN_SET_LOAD_PATH
}

@SETTINGS@
