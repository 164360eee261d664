Option Explicit

Private WithEvents host As Application

Private Sub Workbook_Open()
    Set host = Application
    DescribeFunctions
End Sub

Private Sub host_WorkbookActivate(ByVal Wb As Workbook)
    DescribeFunctions
End Sub

' Help for the Function Wizard. Excel refuses it until a workbook is showing: hence the event.
Private Sub DescribeFunctions()
    #If Mac Then
        Set host = Nothing
    #Else
        Dim xlw As PermimpXlwings
        Dim caption As Variant
        If ActiveWorkbook Is Nothing Then Exit Sub
        Set host = Nothing
        Set xlw = New PermimpXlwings
        ' The functions work without their help, and Excel must start without a complaint.
        On Error Resume Next
        For Each caption In Array("PERMIMP", "PERMIMP_METRICS", "PERMIMP_SUMMARY", _
                "PERMIMP_STABILITY")
            Application.MacroOptions _
                Macro:="'" & Application.ThisWorkbook.Name & "'!" & caption, _
                Description:=xlw.GetConfig(CStr(caption)), Category:="permimp", _
                ArgumentDescriptions:=Split(xlw.GetConfig("ARGUMENTS"), "|")
        Next caption
        Application.ThisWorkbook.Saved = True
    #End If
End Sub
