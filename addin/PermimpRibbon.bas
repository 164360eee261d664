Attribute VB_Name = "PermimpRibbon"
Option Explicit

' A formula or a shape in any workbook can call any procedure of a standard module, even a
' private one. So none here takes text that reaches a command line, and xlwings' code is a class.

Public Sub PermimpClick(control As IRibbonControl)
    Dim xlw As PermimpXlwings
    Set xlw = New PermimpXlwings

    Select Case control.Tag
        Case "cancel", "help"
            ' These need no workbook.
        Case "example"
            ' Python finds Excel through a workbook's window.
            If ActiveWorkbook Is Nothing Then Workbooks.Add
        Case "set_up", "run", "report", "save_as", "open_folder"
            If ActiveWorkbook Is Nothing Then
                MsgBox xlw.GetConfig("NO_WORKBOOK"), vbInformation, "permimp"
                Exit Sub
            End If
        Case Else
            Exit Sub
    End Select

    If xlw.RunPython(PythonCall(control.Tag)) <> 0 Then Exit Sub
    If control.Tag = "cancel" Or control.Tag = "help" Then
        Application.StatusBar = False
    Else
        Application.StatusBar = "permimp ..."
    End If
End Sub

' The round trip of "permimp addin doctor".
Public Sub PermimpCheck()
    Dim xlw As PermimpXlwings
    Set xlw = New PermimpXlwings
    xlw.RunPython PythonCall("answer_doctor")
End Sub

Private Function PythonCall(ByVal action As String) As String
    Dim xlw As PermimpXlwings
    Dim picked As String, place As String
    Set xlw = New PermimpXlwings

    place = vbLf & vbLf
    If Not ActiveWorkbook Is Nothing Then
        If TypeName(Selection) = "Range" Then picked = Selection.Address
        place = picked & vbLf & ActiveSheet.Name & vbLf & ActiveWorkbook.Name
    End If
    PythonCall = "from permimp.excel.launch import launch; launch('" & action & "', '" & _
        HexDigits(xlw.GetConfig("LANGUAGE") & vbLf & place) & "')"
End Function

' Names travel as UTF-16 in hex, which no shell and no code page can alter.
Private Function HexDigits(ByVal words As String) As String
    Dim i As Long
    Dim digits As String
    For i = 1 To Len(words)
        digits = digits & Right$("000" & Hex$(AscW(Mid$(words, i, 1))), 4)
    Next i
    HexDigits = digits
End Function
