# Bash completion for leakscan. It asks the command's --help, so it knows whatever that lists.
# shellcheck shell=bash

# The first column of the lists whose heading begins with $2, in the help text $1.
_leakscan_terms() {
    sed -n "/^$2.*:\$/,/^\$/s/^  \([a-z][a-z0-9-]*\).*/\1/p" <<<"$1"
}

# What the help text $1 calls the value of the flag $2. Nothing if it takes none.
_leakscan_value_name() {
    [[ $2 =~ ^--?[a-z][a-z-]*$ ]] || return 0
    sed -nE "s/^  (-., )?$2(, --[a-z-]+)? ([A-Z]{2,})( .*)?\$/\3/p" <<<"$1"
}

_leakscan_offer() {
    mapfile -t COMPREPLY < <(compgen "$@" -- "$current")
}

_leakscan() {
    local command=${1/#\~/$HOME} current=$2 previous=$3 help at
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        help=$("$command" --help 2>/dev/null)
        _leakscan_offer -W "$(_leakscan_terms "$help" Commands) --help --version"
        return
    fi
    # After "--" come a program and its own arguments. An empty reply makes bash offer files.
    for ((at = 2; at < COMP_CWORD; at++)); do
        [[ ${COMP_WORDS[at]} == -- ]] || continue
        ((at + 1 < COMP_CWORD)) || _leakscan_offer -c
        return 0
    done

    # Bash splits --flag=value into three words.
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $current != = ]] || current=
    help=$("$command" "${COMP_WORDS[1]}" --help 2>/dev/null)
    case $(_leakscan_value_name "$help" "$previous") in
    VIEW) _leakscan_offer -W "$(_leakscan_terms "$help" Views)" ;;
    FORMAT) _leakscan_offer -W "$(_leakscan_terms "$help" Formats)" ;;
    METRIC) _leakscan_offer -W "$(_leakscan_terms "$help" Metrics)" ;;
    WHEN) _leakscan_offer -W "auto always never" ;;
    "")
        if [[ $current == -* ]]; then
            _leakscan_offer -W "$(sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p' <<<"$help")"
        elif [[ ${help%%$'\n'*} == *" PID"* ]]; then
            _leakscan_offer -W "$(ps -U "$EUID" -o pid= 2>/dev/null)"
        fi
        ;;
    esac
}

complete -o default -F _leakscan leakscan
