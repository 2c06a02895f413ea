; Installs for one user, with no administrator rights. Plants and settings live elsewhere and are never touched.

Target ${TARGET}
SetCompressor ${COMPRESSOR}
RequestExecutionLevel user
ManifestDPIAware true

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include x64.nsh

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Clearwell"
!define FILE_TYPE "Clearwell.Plant"
!define WINDOWED "$INSTDIR\clearwellw.exe"
!define PROMPT_LINK "$SMPROGRAMS\Clearwell command prompt.lnk"
!define STILL_RUNNING 3
!define WINDOWS_TOO_OLD 4
!define OLDEST_BUILD 17763 ; Windows 10 1809, which Qt needs

Name "Clearwell"
OutFile "${OUT}"
InstallDir "$LOCALAPPDATA\Programs\Clearwell"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" "InstallLocation"
BrandingText "Clearwell ${VERSION}"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "${WINDOWED}"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE "English"
!insertmacro MUI_LANGUAGE "SimpChinese"

LangString CloseFirst ${LANG_ENGLISH} "Clearwell is running, or its folder cannot be changed. Quit it from its icon in the tray, or stop its monitor with: clearwell monitor PLANT --stop. Then try again."
LangString CloseFirst ${LANG_SIMPCHINESE} "Clearwell 正在运行，或其文件夹无法更改。请先通过托盘图标退出程序，或用 clearwell monitor 水厂文件 --stop 停止监视，然后重试。"
LangString TooOld ${LANG_ENGLISH} "Clearwell needs 64-bit Windows 10 version 1809, Windows Server 2019, or later."
LangString TooOld ${LANG_SIMPCHINESE} "Clearwell 需要 64 位 Windows 10 1809 版、Windows Server 2019 或更高版本。"
LangString PlantFile ${LANG_ENGLISH} "Clearwell plant"
LangString PlantFile ${LANG_SIMPCHINESE} "Clearwell 水厂文件"

VIProductVersion "${VERSION}.0"
VIAddVersionKey /LANG=0 "ProductName" "Clearwell"
VIAddVersionKey /LANG=0 "FileDescription" "Clearwell setup"
VIAddVersionKey /LANG=0 "FileVersion" "${VERSION}"
VIAddVersionKey /LANG=0 "ProductVersion" "${VERSION}"
VIAddVersionKey /LANG=0 "LegalCopyright" "MIT licence"

; A running program's file cannot be opened for writing. Going on would leave half of each version.
!macro WaitUntilClosed program
    ${DoWhile} ${FileExists} "${program}"
        ClearErrors
        FileOpen $0 "${program}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(CloseFirst)" /SD IDCANCEL IDRETRY`
            SetErrorLevel ${STILL_RUNNING}
            Quit
        ${EndIf}
    ${Loop}
!macroend

; Only what setup put there, since a user may have saved a plant in the same folder.
!macro RemoveProgram
    !insertmacro WaitUntilClosed "${WINDOWED}"
    !insertmacro WaitUntilClosed "$INSTDIR\clearwell.exe"
    ${If} ${FileExists} "$INSTDIR\_internal\clearwell-*.dist-info"
        RMDir /r "$INSTDIR\_internal"
    ${EndIf}
    Delete "${WINDOWED}"
    Delete "$INSTDIR\clearwell.exe"
!macroend

Function .onInit
    ${IfNot} ${AtLeastBuild} ${OLDEST_BUILD}
    ${OrIfNot} ${RunningX64}
        MessageBox MB_OK|MB_ICONSTOP "$(TooOld)" /SD IDOK
        SetErrorLevel ${WINDOWS_TOO_OLD}
        Quit
    ${EndIf}
FunctionEnd

Section
    !insertmacro RemoveProgram
    SetOutPath "$INSTDIR"
    File /r "${FROZEN}\*"
    WriteUninstaller "$INSTDIR\uninstall.exe"

    SetOutPath "$DOCUMENTS" ; where the shortcuts start
    CreateShortcut "$SMPROGRAMS\Clearwell.lnk" "${WINDOWED}"
    ; Instead of changing the user's PATH, which NSIS would cut short at 1,024 characters.
    CreateShortcut "${PROMPT_LINK}" "$SYSDIR\cmd.exe" '/k set "PATH=$INSTDIR;%PATH%"' "${WINDOWED}"

    WriteRegStr HKCU "Software\Classes\.clearwell" "" "${FILE_TYPE}"
    WriteRegStr HKCU "Software\Classes\${FILE_TYPE}" "" "$(PlantFile)"
    WriteRegStr HKCU "Software\Classes\${FILE_TYPE}\DefaultIcon" "" "${WINDOWED},0"
    WriteRegStr HKCU "Software\Classes\${FILE_TYPE}\shell\open\command" "" '"${WINDOWED}" "%1"'
    ${RefreshShellIcons}

    WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayName" "Clearwell"
    WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayVersion" "${VERSION}"
    WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayIcon" "${WINDOWED}"
    WriteRegStr HKCU "${UNINSTALL_KEY}" "InstallLocation" "$INSTDIR"
    WriteRegStr HKCU "${UNINSTALL_KEY}" "UninstallString" '"$INSTDIR\uninstall.exe"'
    WriteRegStr HKCU "${UNINSTALL_KEY}" "QuietUninstallString" '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoModify" 1
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoRepair" 1
    SectionGetSize 0 $0
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" "EstimatedSize" $0
SectionEnd

Section "Uninstall"
    !insertmacro RemoveProgram
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"
    Delete "$SMPROGRAMS\Clearwell.lnk"
    Delete "${PROMPT_LINK}"
    DeleteRegValue HKCU "Software\Microsoft\Windows\CurrentVersion\Run" "Clearwell"
    DeleteRegKey HKCU "Software\Classes\.clearwell"
    DeleteRegKey HKCU "Software\Classes\${FILE_TYPE}"
    DeleteRegKey HKCU "${UNINSTALL_KEY}"
    ${RefreshShellIcons}
SectionEnd
