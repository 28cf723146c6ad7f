; The installer for Windows. xtask/src/windows.rs defines VERSION, PROCESSOR, LIBRARY_IN_VST3,
; CONTENTS (the archive's folder), REMOVALS (a script that deletes those files) and INSTALLER.

; Wine may run no 32-bit programs. Debian's NSIS can make others, but NSIS for Windows cannot.
!if /FileExists "${NSISDIR}\Stubs\zlib-amd64-unicode"
    Target amd64-unicode
!else
    Target x86-unicode
!endif
ManifestDPIAware true
; Every DAW scans the plugin folders that all users share, and only some scan a user's own.
RequestExecutionLevel admin

!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include x64.nsh

!define VST3_FOLDER "$COMMONFILES64\VST3"
!define CLAP_FOLDER "$COMMONFILES64\CLAP"
!define VST3 "${VST3_FOLDER}\Earprint.vst3"
!define CLAP "${CLAP_FOLDER}\Earprint.clap"
!define APP_SHORTCUT "$SMPROGRAMS\Earprint.lnk"
!define PROMPT_SHORTCUT "$SMPROGRAMS\Earprint command prompt.lnk"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\Earprint"

; Exit codes. NSIS has 1 for a user who cancels, and 2 for any other failure.
!define IN_USE 3
!define WRONG_WINDOWS 4

Name "Earprint"
OutFile "${INSTALLER}"
BrandingText "Earprint ${VERSION}"
AllowSkipFiles off
VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName "Earprint"
VIAddVersionKey FileDescription "Earprint's installer"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright "MIT or Apache-2.0"

!define MUI_ICON "earprint.ico"
!define MUI_UNICON "earprint.ico"
!define MUI_DIRECTORYPAGE_TEXT_TOP "The app, the command and the manual go into this folder.$\n$\n\
    The plugins go where DAWs look for them:$\n${VST3_FOLDER}$\n${CLAP_FOLDER}"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!define MUI_FINISHPAGE_TITLE "Earprint is installed"
!define MUI_FINISHPAGE_TEXT "In a DAW, scan for new plugins and put Earprint on a track.$\n$\n\
    To listen with no DAW, open Earprint from the Start menu."
!define MUI_FINISHPAGE_NOREBOOTSUPPORT
!insertmacro MUI_PAGE_FINISH
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes Earprint's plugins, app and command. \
    Your profiles, measurements and results stay."
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro UseSharedPlaces
    SetRegView 64
    SetShellVarContext all
!macroend

; Windows lets nobody write to a file that a program has loaded.
!macro WaitUntilFree file advice
    ${DoWhile} ${FileExists} "${file}"
        ClearErrors
        FileOpen $0 "${file}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
                "${advice}, then click Retry. Nothing has been changed yet.$\n$\n${file}" \
                /SD IDCANCEL IDRETRY`
            SetErrorLevel ${IN_USE}
            Quit
        ${EndIf}
    ${Loop}
!macroend

; This comes before any change, so that nobody is left with half of two versions.
!macro WaitUntilAllAreFree folder
    !insertmacro WaitUntilFree "${VST3}\${LIBRARY_IN_VST3}" "A DAW is using Earprint. Close the DAW"
    !insertmacro WaitUntilFree "${CLAP}" "A DAW is using Earprint. Close the DAW"
    !insertmacro WaitUntilFree "${folder}\earprint-app.exe" "The Earprint app is open. Close it"
    !insertmacro WaitUntilFree "${folder}\earprint.exe" "The earprint command is running. Let it end"
!macroend

!macro Refuse reason
    MessageBox MB_ICONSTOP "${reason}" /SD IDOK
    SetErrorLevel ${WRONG_WINDOWS}
    Quit
!macroend

Var EarlierFolder

Function .onInit
    ${IfNot} ${RunningX64}
    ${OrIfNot} ${AtLeastWin10}
        !insertmacro Refuse "Earprint needs Windows 10 or later, in 64 bits."
    ${EndIf}
    !if "${PROCESSOR}" == "aarch64"
        ${IfNot} ${IsNativeARM64}
            !insertmacro Refuse "This copy of Earprint is for ARM processors. Get the one for x86_64."
        ${EndIf}
    !endif

    !insertmacro UseSharedPlaces
    ReadRegStr $EarlierFolder HKLM "${LISTING}" InstallLocation
    ; $INSTDIR is empty unless /D has named a folder.
    ${If} $INSTDIR == ""
        StrCpy $INSTDIR $EarlierFolder
    ${EndIf}
    ${If} $INSTDIR == ""
        StrCpy $INSTDIR "$PROGRAMFILES64\Earprint"
    ${EndIf}
FunctionEnd

; Its own uninstaller knows which files an earlier version had.
Function RemoveEarlierVersion
    ${If} $EarlierFolder != ""
        !insertmacro WaitUntilAllAreFree $EarlierFolder
        ; With _? the uninstaller runs in place and can be waited for, but cannot delete itself.
        ExecWait '"$EarlierFolder\uninstall.exe" /S _?=$EarlierFolder'
        Delete "$EarlierFolder\uninstall.exe"
        RMDir $EarlierFolder
    ${EndIf}
FunctionEnd

; `cargo xtask install` puts its copies where a DAW looks first.
Function PointOutOwnCopies
    SetShellVarContext current
    StrCpy $0 "$LOCALAPPDATA\Programs\Common"
    ${If} ${FileExists} "$0\VST3\Earprint.vst3"
    ${OrIf} ${FileExists} "$0\CLAP\Earprint.clap"
        MessageBox MB_ICONINFORMATION "There is another copy of Earprint, which a DAW may load \
            instead of this one. Delete it from the VST3 and CLAP folders in$\n$\n$0" /SD IDOK
    ${EndIf}
    SetShellVarContext all
FunctionEnd

Section
    !insertmacro WaitUntilAllAreFree $INSTDIR
    Call RemoveEarlierVersion

    SetOutPath "${VST3}"
    File /r "${CONTENTS}\Earprint.vst3\*"
    SetOutPath "${CLAP_FOLDER}"
    File "${CONTENTS}\Earprint.clap"
    SetOutPath $INSTDIR
    File /r /x Earprint.vst3 /x Earprint.clap "${CONTENTS}\*"
    WriteUninstaller "$INSTDIR\uninstall.exe"

    CreateShortcut "${APP_SHORTCUT}" "$INSTDIR\earprint-app.exe" "" "$INSTDIR\earprint.ico"
    ; The PATH is left alone, since NSIS would cut a long one short.
    CreateShortcut "${PROMPT_SHORTCUT}" "$INSTDIR\prompt.cmd"

    WriteRegStr HKLM "${LISTING}" DisplayName "Earprint"
    WriteRegStr HKLM "${LISTING}" DisplayVersion "${VERSION}"
    WriteRegStr HKLM "${LISTING}" DisplayIcon "$INSTDIR\earprint.ico"
    WriteRegStr HKLM "${LISTING}" Publisher "Earprint"
    WriteRegStr HKLM "${LISTING}" InstallLocation $INSTDIR
    WriteRegStr HKLM "${LISTING}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegStr HKLM "${LISTING}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD HKLM "${LISTING}" NoModify 1
    WriteRegDWORD HKLM "${LISTING}" NoRepair 1
    SectionGetSize 0 $0
    WriteRegDWORD HKLM "${LISTING}" EstimatedSize $0

    Call PointOutOwnCopies
SectionEnd

; Profiles and results lie in each user's own folders, which nothing here touches.
Section Uninstall
    !insertmacro UseSharedPlaces
    !insertmacro WaitUntilAllAreFree $INSTDIR

    RMDir /r "${VST3}"
    Delete "${CLAP}"
    Delete "${APP_SHORTCUT}"
    Delete "${PROMPT_SHORTCUT}"
    !include "${REMOVALS}"
    Delete "$INSTDIR\uninstall.exe"
    RMDir $INSTDIR
    DeleteRegKey HKLM "${LISTING}"
SectionEnd
