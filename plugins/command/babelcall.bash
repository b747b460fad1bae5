# shellcheck shell=bash
# Completes babelcall's views, flags and choices, which it takes from the command's own help.
_babelcall() {
    local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]} offers
    # Bash makes three words of --flag=value.
    if [[ $word == = ]]; then
        word=
    elif [[ $flag == = ]]; then
        flag=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    local command=${COMP_WORDS[0]/#\~/$HOME}
    if ((COMP_CWORD == 1)); then
        offers=$("$command" --help | sed -nE 's/^  ([a-z][a-z-]*)  .*/\1/p')
    else
        offers=$("$command" "${COMP_WORDS[1]}" --help 2>/dev/null | awk -v word="$word" -v flag="$flag" '
            { sub(/^  -., /, "  ") }
            /^  --/ && word ~ /^-/ { print $1 }
            /^  --/ && $1 == flag && $2 ~ /\|/ { gsub(/\|/, " ", $2); print $2 }')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$word")
}
complete -o default -F _babelcall babelcall
