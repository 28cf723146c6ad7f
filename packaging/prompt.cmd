@echo off
rem Opens a command prompt in which `earprint` can be typed.
set "PATH=%~dp0;%PATH%"
cd /d "%USERPROFILE%"
cmd /k earprint --help
