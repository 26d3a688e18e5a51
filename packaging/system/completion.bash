# shellcheck shell=bash
# Completes chargeonce and chargeonce-cli from their own help.
_chargeonce() {
    local program=$1 word=$2 previous=$3 command candidates=()
    case $previous in --profile | --file | --out | --junit)
        compopt -o default
        COMPREPLY=()
        return
        ;;
    esac

    local typed=" ${COMP_WORDS[*]:1:COMP_CWORD-1} " named=() firsts=() seconds=()
    while read -ra command; do
        if [[ $typed == *" ${command[*]} "* ]]; then
            ((${#command[@]} <= ${#named[@]})) || named=("${command[@]}")
        elif [[ ${command[0]} == "$previous" ]]; then
            seconds+=("${command[1]}")
        fi
        firsts+=("${command[0]}")
    done < <("$program" --help 2>/dev/null | sed -nE 's/^  ([a-z]\S*( \S+)?)  .*/\1/p')

    if [[ $word == -* ]] || ((${#firsts[@]} == 0)); then
        mapfile -t candidates < <("$program" "${named[@]}" --help 2>/dev/null | sed -nE 's/^  (-h, )?(--[a-z-]+).*/\2/p')
    elif ((${#seconds[@]} > 0)); then
        candidates=("${seconds[@]}")
    elif ((${#named[@]} == 0)); then
        candidates=("${firsts[@]}")
    fi
    mapfile -t COMPREPLY < <(compgen -W "${candidates[*]}" -- "$word" | sort -u)
}
complete -F _chargeonce chargeonce chargeonce-cli
