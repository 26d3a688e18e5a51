#!/bin/bash
# Writes a program's manual page from its own help, so that the two cannot differ: man-page.sh PROGRAM PAGE.gz
set -euo pipefail
shopt -s inherit_errexit
program=$1 page=$2
name=$(basename "$program")

as_text() {
    sed -E 's/\\/\\e/g; s/-/\\-/g; s/^/\\\&/'
}

# Two-column rows become tagged paragraphs.
as_roff() {
    as_text | sed -E 's/^\\&$/.PP/; s/^\\&  (\S+( \S+)*)  +(.*)/.TP\n.B "\1"\n\3/'
}

help=$("$program" --help)
{
    echo ".TH ${name^^} 1 \"\" \"$("$program" --version)\""
    echo ".SH NAME"
    echo "$name \\- find, repair and prevent double charges in Paystack shops"
    echo ".SH DESCRIPTION"
    as_roff <<<"$help"
    heading=".SH COMMANDS"
    sed -nE 's/^  ([a-z]\S*( \S+)?)  .*/\1/p' <<<"$help" | while read -ra command; do
        printf '%s\n.SS %s\n' "$heading" "${command[*]}"
        heading=.
        "$program" "${command[@]}" --help | grep -vE '^  --(profile|json|help|version)\b' | as_roff
    done
    echo ".SH SEE ALSO"
    echo "The manual, in /usr/share/doc/chargeonce."
} | gzip -9n >"$page"
