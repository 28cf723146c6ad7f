#!/bin/sh
# Installs Earprint for one user, from the archive that this script came in.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
programs=$HOME/.local/bin
vst3=$HOME/.vst3/Earprint.vst3
clap=$HOME/.clap/Earprint.clap
entry=$data/applications/earprint.desktop
icon=$data/icons/hicolor/scalable/apps/earprint.svg
# The manual, the licences, and this script for when the archive is gone.
papers=$data/doc/earprint

fail() {
    echo "$1" >&2
    exit 1
}

remove_files() {
    rm -rf "$vst3" "$papers"
    rm -f "$clap" "$programs/earprint" "$programs/earprint-app" "$entry" "$icon"
}

# A desktop entry quotes a path as a shell does, and then doubles each backslash and per cent sign.
write_entry() {
    app=$(printf '%s\n' "$programs/earprint-app" | sed 's/["`$\\]/\\&/g; s/[\\%]/&&/g')
    cat > "$entry" << END
[Desktop Entry]
Type=Application
Name=Earprint
Comment=Hear sounds round your head, through your own ears
Exec="$app" %f
Icon=earprint
Categories=AudioVideo;Audio;
Keywords=binaural;HRTF;headphones;
END
}

install_files() {
    [ -d "$here/Earprint.vst3" ] || fail "Unpack the whole archive, and run the install.sh that is in it."
    # New files take the old names, since writing into a loaded plugin would crash its DAW.
    remove_files
    mkdir -p "${vst3%/*}" "${entry%/*}" "$papers"
    cd "$here"
    cp -R Earprint.vst3 "$vst3"
    install -D Earprint.clap "$clap"
    install -D earprint "$programs/earprint"
    install -D earprint-app "$programs/earprint-app"
    install -D -m 644 earprint.svg "$icon"
    cp -R README.md CHANGELOG.md LICENSE-* assets docs licences install.sh "$papers"
    write_entry

    cat << END
Earprint is installed.
  In a DAW     scan for new plugins: $vst3, $clap
  With no DAW  open Earprint from your applications
  The command  $programs/earprint
  The manual   $papers/README.md
  To remove    sh "$papers/install.sh" --uninstall
END
    case ":$PATH:" in
        *":$programs:"*) ;;
        *) echo "To type just 'earprint', add $programs to your PATH. Logging in again may do that." ;;
    esac
}

case "$*" in
    "") install_files ;;
    --uninstall)
        remove_files
        echo "Earprint is removed. Your profiles, measurements and results are still there."
        ;;
    *) fail "Usage: sh install.sh [--uninstall]" ;;
esac
