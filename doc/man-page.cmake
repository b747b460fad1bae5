# Usage: cmake -Dlowdown=PROGRAM -Dversion=VERSION -Dsource=FILE -Dpage=TITLE.SECTION -P man-page.cmake
# Turns one Markdown file into a manual page.
cmake_minimum_required(VERSION 3.25)

execute_process(
  COMMAND ${lowdown} -tman --out-no-smarty --nroff-nolinks --parse-no-autolink
          --parse-no-metadata --parse-no-super ${source}
  OUTPUT_VARIABLE body COMMAND_ERROR_IS_FATAL ANY)

# Terminals have no constant-width font: literals are bold, and examples are indented.
string(REGEX REPLACE [[\\f(C|\(C[RB]|\[C[RB]?\])]] [[\\fB]] body "${body}")
string(REPLACE "\n.EX\n" "\n.RS 4\n.EX\n" body "${body}")
string(REPLACE "\n.EE\n" "\n.EE\n.RE\n" body "${body}")

# A one-word cell sets its column's width, and the last column takes what is left.
string(REGEX REPLACE "T{\n([^ |\n]+)\nT}" [[\\&\1]] body "${body}")
string(REGEX REPLACE "\n\\.TS\ntab\\(\\|\\) expand allbox;\n([^.]+)\\.\n"
       "\n.sp\n.TS\ntab(|) allbox;\n\\1x.\n" body "${body}")

# A long word widens its column, which is right, so troff's "break" warning (4) is off in tables.
string(REPLACE "\n.TS\n" "\n.nr wa \\n[.warn]\n.if \\n[wa]/4%2 .warn \\n[wa]-4\n.TS\n" body "${body}")
string(REPLACE "\n.TE\n" "\n.TE\n.warn \\n[wa]\n" body "${body}")

cmake_path(GET page STEM LAST_ONLY title)
string(REGEX MATCH "[0-9]$" section ${page})
# This follows SOURCE_DATE_EPOCH.
string(TIMESTAMP date "%Y-%m-%d" UTC)

# Names and commands must survive copying, so there is no hyphenation and no typographic quote.
# The titles are long, and leave no room for the name of a volume.
string(CONFIGURE [['\" t
.TH "@title@" "@section@" "@date@" "Babelcall @version@" "\&"
.nr HY 0
.nh
.ds AD l
.ad l
.if n .char - \-
.if n .char ' \(aq
]] header @ONLY)
file(WRITE ${page} "${header}${body}")
