#!/bin/sh
# Add kNN Studio to your applications menu, and open its studies and courses with it. --remove undoes that.
set -eu
app=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/knnstudio.desktop
icon=$data/icons/hicolor/scalable/apps/knnstudio.svg
file_type=$data/mime/packages/knnstudio.xml

case "$*" in
"")
    install -Dm644 "$app/desktop/knnstudio.svg" "$icon"
    install -Dm644 "$app/desktop/knnstudio.xml" "$file_type"
    mkdir -p "$data/applications"
    # A desktop entry is unescaped twice: as a value, then as a command.
    program=$(printf %s "$app/knnstudio" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
    {
        grep -v '^Exec=' "$app/desktop/knnstudio.desktop"
        printf 'Exec="%s" %%f\n' "$program"
    } >"$entry"
    echo "Added $entry. Run this again if you move the folder."
    ;;
--remove)
    rm -f "$entry" "$icon" "$file_type"
    echo "Removed $entry."
    ;;
*)
    echo "Usage: $0 [--remove]" >&2
    exit 2
    ;;
esac

if [ -d "$data/mime/packages" ] && command -v update-mime-database >/dev/null; then
    update-mime-database "$data/mime"
fi
if [ -d "$data/applications" ] && command -v update-desktop-database >/dev/null; then
    update-desktop-database "$data/applications"
fi
